//! The order of siblings.
//!
//! A position is a fraction between 0 and 1 whose base-95 digits are the printable ASCII characters,
//! so positions compare bytewise. It never ends in the zero digit, which leaves room before any of them.

use std::fmt;

use smallvec::SmallVec;

const ZERO: u8 = b' ';
const MIDDLE: u8 = b'O';
const TOP: u8 = b'~';

/// The widest counter that appending or prepending uses: about 850,000 steps for each added byte.
const COUNTER_DIGITS: usize = 3;

type Digits = SmallVec<[u8; 16]>;

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Position(Digits);

impl Position {
    pub fn parse(text: &str) -> Option<Position> {
        let digits = text.as_bytes();
        let valid = digits.last().is_some_and(|&last| last != ZERO)
            && digits.iter().all(|digit| (ZERO..=TOP).contains(digit));
        valid.then(|| Position(digits.into()))
    }

    /// A position above `low` and below `high`, where `None` is the open end. `low` must be below `high`.
    pub fn between(low: Option<&Position>, high: Option<&Position>) -> Position {
        let low = low.map_or(&[][..], |position| &position.0);
        let Some(Position(high)) = high else { return Position(after(low)) };
        let shared = low.iter().zip(high).take_while(|(a, b)| a == b).count();
        let mut digits = Digits::from(&low[..shared]);
        match (low.get(shared), high.get(shared)) {
            (None, _) => digits.extend(before(&high[shared..])),
            (Some(&a), Some(&b)) if b > a + 1 => digits.push((a + b) / 2),
            (Some(&a), _) => {
                digits.push(a);
                digits.extend(after(&low[shared + 1..]));
            }
        }
        Position(digits)
    }

    pub fn as_str(&self) -> &str {
        str::from_utf8(&self.0).unwrap_or_default()
    }
}

/// Halving the gap to the end would add a byte every few appends. Instead, the digits after the
/// leading `edge` digits are a counter, which widens each time it runs into that edge.
fn counter(digits: &[u8], edge: u8) -> Digits {
    let leading = digits.iter().take_while(|&&digit| digit == edge).count();
    let mut counter = Digits::from(digits);
    counter.resize(leading + (leading + 1).min(COUNTER_DIGITS), ZERO);
    counter
}

fn after(digits: &[u8]) -> Digits {
    if digits.is_empty() {
        return Digits::from(&[MIDDLE][..]);
    }
    let mut next = counter(digits, TOP);
    for digit in next.iter_mut().rev() {
        if *digit < TOP {
            *digit += 1;
            break;
        }
        *digit = ZERO;
    }
    if let Some(last @ &mut ZERO) = next.last_mut() {
        *last += 1;
    }
    next
}

fn before(digits: &[u8]) -> Digits {
    let mut next = counter(digits, ZERO);
    for digit in next.iter_mut().rev() {
        if *digit > ZERO {
            *digit -= 1;
            break;
        }
        *digit = TOP;
    }
    if next.last() == Some(&ZERO) {
        next.push(TOP);
    }
    next
}

impl fmt::Debug for Position {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.as_str().fmt(f)
    }
}

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng};

    use super::*;

    /// Inserts 10,000 positions, each at the index that `pick` chooses, and returns the longest one's length.
    fn longest_after_inserting(mut pick: impl FnMut(usize) -> usize) -> usize {
        let mut list: Vec<Position> = Vec::new();
        for _ in 0..10_000 {
            let index = pick(list.len());
            let new = Position::between(index.checked_sub(1).map(|low| &list[low]), list.get(index));
            assert_eq!(Position::parse(new.as_str()).as_ref(), Some(&new));
            list.insert(index, new);
        }
        assert!(list.is_sorted_by(|a, b| a < b));
        list.iter().map(|position| position.0.len()).max().unwrap()
    }

    #[test]
    fn repeated_insertion_keeps_positions_short() {
        assert!(longest_after_inserting(|len| len) < 8);
        assert!(longest_after_inserting(|_| 0) < 8);
        assert!(longest_after_inserting(|len| len.min(1)) < 8);
        assert!(longest_after_inserting(|len| len.saturating_sub(1)) < 8);
    }

    #[test]
    fn there_is_room_between_any_two() {
        let mut random = rand_chacha::ChaCha8Rng::seed_from_u64(1);
        longest_after_inserting(|len| random.random_range(0..=len));
        let mut awkward = || {
            let len = random.random_range(1..7);
            let text: String =
                (0..len).map(|_| [' ', '!', 'O', '}', '~'][random.random_range(0..5)]).collect();
            Position::parse(&text)
        };
        for _ in 0..50_000 {
            let (low, high) = (awkward(), awkward());
            if high.is_none() || low < high {
                let new = Position::between(low.as_ref(), high.as_ref());
                assert!(Position::parse(new.as_str()).is_some(), "{low:?} {new:?} {high:?}");
                assert!(low.iter().all(|low| *low < new) && high.iter().all(|high| new < *high));
            }
        }
    }

    #[test]
    fn malformed_positions_are_refused() {
        for text in ["", " ", "a ", "é", "a\n"] {
            assert_eq!(Position::parse(text), None);
        }
    }
}
