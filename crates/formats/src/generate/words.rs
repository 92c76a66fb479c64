//! The copy of an imagined product.

use rand::RngExt;

use super::canvas::Random;

/// The commonest first.
const WORDS: &str = "account order your new home all view details search settings team plan add today profile \
    payment saved total review share message cart update recent trip card status next daily report event \
    project invite balance delivery photo offer member activity history ticket address weekly summary goal \
    booking help store price list draft course route music health budget travel garden coffee market \
    library station upgrade transfer privacy reminder schedule favourite receipt journey welcome confirm \
    pending nearby popular archive billing support contact feedback progress download security discount \
    calendar language workspace overview insight reward wallet lesson recipe flight museum harbour quiet \
    morning evening weekend family studio kitchen forest island winter summer bright simple quick extra";

static VOCABULARY: std::sync::LazyLock<Vec<&str>> =
    std::sync::LazyLock::new(|| WORDS.split_whitespace().collect());

/// A rank below `count`, drawn by Zipf's law: rank n is about n times rarer than the first.
pub(super) fn zipf(random: &mut Random, count: usize) -> usize {
    (((count + 1) as f64).powf(random.random()) as usize).clamp(1, count) - 1
}

/// Up to `most` words, the first with a capital.
pub(super) fn phrase(random: &mut Random, most: usize) -> String {
    let count = random.random_range(most.div_ceil(2)..=most);
    let word = |_| match random.random_bool(0.5) {
        true => VOCABULARY[zipf(random, VOCABULARY.len())],
        false => VOCABULARY[random.random_range(0..VOCABULARY.len())],
    };
    let mut phrase = (0..count).map(word).collect::<Vec<_>>().join(" ");
    phrase[..1].make_ascii_uppercase();
    phrase
}

/// An amount or a time of day.
pub(super) fn figure(random: &mut Random) -> String {
    match random.random_bool(0.6) {
        true => format!("{}.{:02}", random.random_range(1..900), random.random_range(0..100)),
        false => format!("{}:{:02}", random.random_range(0..24), random.random_range(0..60)),
    }
}
