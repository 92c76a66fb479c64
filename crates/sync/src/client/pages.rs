//! Loads the pages that are wanted: those asked for, and those that this client's edits reach into.

use artel_document::{Document, Edit, Id, Limits};
use artel_protocol::{Operation, operation::Kind};

use super::{Client, ClientOutput, Replica, outbox::incomplete_delete};

impl Client {
    /// The page is loaded whenever it exists, from now on.
    pub fn want_page(&mut self, page: Id) {
        self.wanted.insert(page);
        self.advance();
    }

    /// `content` is `None` if it could not be read. It is then asked for again, so the driver waits
    /// before it says so.
    pub fn page_loaded(&mut self, page: Id, checkpoint_seq: u64, content: Option<Document>) {
        let staged = self.connection.as_mut().and_then(|connection| connection.stream.as_mut()?.staged());
        let mut replicas = staged.into_iter().chain(&mut self.confirmed);
        let asked = |replica: &&mut Replica| {
            replica.checkpoint_seq() == checkpoint_seq && replica.loading.contains(&page)
        };
        let Some(replica) = replicas.find(asked) else { return };
        replica.loading.remove(&page);
        if content.is_some_and(|content| replica.add_page(page, content).is_err()) {
            return self.reload();
        }
        self.view = None;
        self.advance();
    }

    /// During a reload, only the file that is to replace the present one loads pages.
    pub(super) fn request_pages(&mut self) {
        let stream = self.connection.as_mut().and_then(|connection| connection.stream.as_mut());
        let replica = match stream.filter(|stream| stream.is_reloading()) {
            Some(stream) => stream.staged(),
            None => self.confirmed.as_mut(),
        };
        let Some(replica) = replica else { return };
        for &page in &self.wanted {
            if replica.document.is_absent(page) && replica.loading.insert(page) {
                self.outputs
                    .push_back(ClientOutput::LoadPage { page, checkpoint: replica.checkpoint.clone() });
            }
        }
    }

    /// Wants the absent pages that an operation puts something on, or deletes.
    pub(super) fn want_pages_of<'a>(&mut self, operations: impl Iterator<Item = &'a Operation>) {
        let Some(confirmed) = &self.confirmed else { return };
        let pages = operations.filter_map(|operation| match operation.kind.as_ref()? {
            Kind::Create(create) => create.place.as_ref()?.parent,
            Kind::Move(to) => to.place.as_ref()?.parent,
            Kind::Delete(_) => operation.id,
            _ => None,
        });
        self.wanted.extend(pages.filter(|&page| confirmed.document.is_absent(page)));
    }

    /// The delete of an absent page names the page's content once that has been loaded.
    pub(super) fn complete_deletes(&mut self) {
        let Some(confirmed) = &self.confirmed else { return };
        let waiting =
            self.outbox.batches.iter().flat_map(|batch| batch.operations()).filter_map(incomplete_delete);
        let waiting: Vec<Id> = waiting.collect();
        self.wanted.extend(&waiting);
        if waiting.iter().all(|&page| confirmed.document.is_absent(page)) {
            return;
        }
        let mut view = confirmed.document.clone();
        for batch in self.outbox.batches.iter_mut().filter(|batch| batch.ack.is_none()) {
            for operation in batch.pending.iter_mut().map(|pending| &mut pending.operation) {
                if let Some(page) =
                    incomplete_delete(operation).filter(|&page| !confirmed.document.is_absent(page))
                    && let Some(Kind::Delete(delete)) = &mut operation.kind
                {
                    delete.seen = view.descendants(page).map(|object| object.id).collect();
                    delete.incomplete = false;
                }
                Edit::new(&mut view, &Limits::NONE).run(std::slice::from_ref(operation));
            }
        }
        self.view = None;
    }
}
