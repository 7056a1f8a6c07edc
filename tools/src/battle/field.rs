//! Where units stand and when they act. A unit's number is its place in the order of stable ids.
//!
//! The field is a square of squads. A squad is four by four units, the two sides alternating like a
//! chessboard, so the density is the same at any size and everyone starts next to a foe.

use std::ops::Range;

use abilium::Position;

use super::dice::Dice;

/// Frames in a second. Each unit has its turn in one of them.
pub const HERTZ: u32 = 60;
/// How far a bot looks for a target, whatever its range.
pub(super) const SIGHT: f64 = 12.0;
pub(super) const SQUAD: usize = 16;
/// A unit's number XOR one of these is a foe in its squad. The first two stand next to it.
pub(super) const FOES: [usize; 8] = [1, 4, 3, 6, 9, 12, 11, 14];

pub(super) const SPACING: f32 = 2.0;

/// 0 or 1.
pub(super) fn side(unit: usize) -> usize {
    (unit ^ (unit >> 2)) & 1
}

/// The same for sides of these sizes, which are spread evenly through each other.
pub(super) fn side_among(unit: usize, sizes: [usize; 2]) -> usize {
    let total = (sizes[0] + sizes[1]) as u64;
    let seconds_before = |unit: usize| (unit as u64 * sizes[1] as u64 + total / 2) / total;
    (seconds_before(unit + 1) - seconds_before(unit)) as usize
}

pub(super) fn post(unit: usize, units: usize) -> Position {
    let (squad, across) = (unit / SQUAD, units.div_ceil(SQUAD).isqrt());
    let (x, y) = (squad % across * 4 + unit % 4, squad / across * 4 + unit / 4 % 4);
    Position::new((x as f32 + 0.5) * SPACING, (y as f32 + 0.5) * SPACING, 0.0)
}

/// Of each sixty units in a row, one acts in a frame. So those who share a turn are far apart in memory.
pub(super) fn rounds(units: usize) -> usize {
    units.div_ceil(HERTZ as usize)
}

/// The unit of one such round that acts in a frame. In the last round it may be nobody's number.
pub(super) fn turn(frame: u64, round: usize) -> usize {
    let first = Dice::new(0, 0, round as u64).below(HERTZ as usize);
    round * HERTZ as usize + (first + (frame % u64::from(HERTZ)) as usize) % HERTZ as usize
}

pub(super) fn has_turn(frame: u64, unit: usize) -> bool {
    turn(frame, unit / HERTZ as usize) == unit
}

/// The units that are spawned in a frame of the first second: a run of whole squads.
pub(super) fn intake(frame: u64, units: usize) -> Range<usize> {
    let start = |turn: usize| (turn * units.div_ceil(SQUAD) / HERTZ as usize * SQUAD).min(units);
    let turn = (frame % u64::from(HERTZ)) as usize;
    start(turn)..start(turn + 1)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn everyone_has_one_turn_a_second() {
        for units in [2, 17, 960, 1001, 100_000] {
            let turns = |frame| (0..rounds(units)).map(move |round| turn(frame, round));
            let mut acted: Vec<_> = (60..120).flat_map(turns).filter(|it| *it < units).collect();
            acted.sort_unstable();
            assert!(acted.into_iter().eq(0..units));
            assert!((0..60).flat_map(|frame| intake(frame, units)).eq(0..units));
        }
    }

    #[test]
    fn sides_get_their_sizes_and_a_lone_unit_stands_in_the_middle() {
        for sizes in [[1, 1], [1, 20], [20, 1], [7, 7], [300, 1001]] {
            let sides = (0..sizes[0] + sizes[1]).map(|unit| side_among(unit, sizes));
            assert_eq!(sides.sum::<usize>(), sizes[1]);
        }
        assert_eq!((side_among(10, [1, 20]), side_among(10, [20, 1])), (0, 1));
    }

    #[test]
    fn squad_foes_are_on_the_other_side_and_two_are_adjacent() {
        for unit in 0..160 {
            assert!(FOES.iter().all(|foe| side(unit ^ foe) != side(unit)));
            for foe in &FOES[..2] {
                assert_eq!(post(unit, 160).distance(post(unit ^ foe, 160)), f64::from(SPACING));
            }
        }
    }
}
