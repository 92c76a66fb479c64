//! Groups what an import loses into one sentence for each kind of loss.

use std::{
    cell::RefCell,
    collections::{BTreeMap, BTreeSet},
};

const MOST_NAMES: usize = 12;
const MOST_NAME_BYTES: usize = 60;

#[derive(Default)]
pub(crate) struct Warnings(RefCell<State>);

#[derive(Default)]
struct State {
    /// The number of the object that is being imported.
    current: usize,
    groups: BTreeMap<&'static str, Group>,
}

#[derive(Default)]
struct Group {
    layers: usize,
    last: Option<usize>,
    names: BTreeSet<String>,
    more_names: bool,
}

impl Warnings {
    /// From here on, losses count for another layer.
    pub fn next_layer(&self) {
        self.0.borrow_mut().current += 1;
    }

    /// `loss` is a sentence without its full stop. It counts once for the present layer.
    pub fn add(&self, loss: &'static str) {
        let State { current, groups } = &mut *self.0.borrow_mut();
        let group = groups.entry(loss).or_default();
        group.layers += usize::from(group.last.replace(*current) != Some(*current));
    }

    /// The sentence will end in a list of such names.
    pub fn add_named(&self, loss: &'static str, name: &str) {
        self.add(loss);
        let name = &name[..name.floor_char_boundary(MOST_NAME_BYTES)];
        if let Some(group) =
            self.0.borrow_mut().groups.get_mut(loss).filter(|group| !group.names.contains(name))
        {
            match group.names.len() < MOST_NAMES {
                true => drop(group.names.insert(name.to_owned())),
                false => group.more_names = true,
            }
        }
    }

    pub fn sentences(&self) -> Vec<String> {
        let sentence = |(loss, group): (&&str, &Group)| {
            let names = Vec::from_iter(group.names.iter().map(String::as_str)).join(", ");
            let colon = if names.is_empty() { "" } else { ": " };
            let more = if group.more_names { " and others" } else { "" };
            let plural = if group.layers == 1 { "" } else { "s" };
            format!("{loss}{colon}{names}{more} ({} layer{plural}).", group.layers)
        };
        self.0.borrow().groups.iter().map(sentence).collect()
    }
}
