use std::{
    collections::HashMap,
    sync::{Arc, PoisonError, RwLock},
};

use artel_protocol::{Link, ToGateway};

type Links = HashMap<u32, Arc<dyn Link<ToGateway>>>;

/// The links to the gateways, by their numbers.
#[derive(Clone, Default)]
pub(crate) struct Gateways(Arc<RwLock<Links>>);

impl Gateways {
    pub fn attach(&self, number: u32, link: Arc<dyn Link<ToGateway>>) {
        self.0.write().unwrap_or_else(PoisonError::into_inner).insert(number, link);
    }

    pub fn detach(&self, number: u32) {
        self.0.write().unwrap_or_else(PoisonError::into_inner).remove(&number);
    }

    pub fn send(&self, number: u32, file: &str, message: ToGateway) {
        if let Some(link) = self.0.read().unwrap_or_else(PoisonError::into_inner).get(&number) {
            link.send(file, message);
        }
    }

    pub fn send_to_all(&self, file: &str, message: &ToGateway) {
        for link in self.0.read().unwrap_or_else(PoisonError::into_inner).values() {
            link.send(file, message.clone());
        }
    }
}
