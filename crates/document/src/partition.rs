use artel_protocol as wire;

use crate::Id;

/// The unit that is stored, loaded and changed on its own. Every object is in exactly one.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Partition {
    /// The page objects.
    Pages,
    /// A page's content: its components and styles with their subtrees if `shared`, else the rest.
    Content { page: Id, shared: bool },
}

impl Partition {
    /// The partition of an object of type `kind` under `parent`, which is in this partition.
    pub fn below(self, parent: Id, kind: Option<&str>) -> Partition {
        let starts_shared = is_definition(kind);
        match self {
            Partition::Pages if parent == Id::ROOT => Partition::Pages,
            Partition::Pages => Partition::Content { page: parent, shared: starts_shared },
            Partition::Content { page, shared } => {
                Partition::Content { page, shared: shared || starts_shared }
            }
        }
    }

    pub fn page(self) -> Option<Id> {
        match self {
            Partition::Pages => None,
            Partition::Content { page, .. } => Some(page),
        }
    }

    pub fn from_wire(partition: Option<wire::Partition>) -> Partition {
        partition.map_or(Partition::Pages, |wire::Partition { page, shared }| Partition::Content {
            page: page.unwrap_or_default(),
            shared,
        })
    }

    pub fn to_wire(self) -> Option<wire::Partition> {
        match self {
            Partition::Pages => None,
            Partition::Content { page, shared } => Some(wire::Partition { page: Some(page), shared }),
        }
    }
}

/// Whether objects of this type are referred to from other pages.
pub(crate) fn is_definition(kind: Option<&str>) -> bool {
    matches!(kind, Some("component" | "style"))
}
