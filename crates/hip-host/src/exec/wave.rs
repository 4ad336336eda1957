//! Shuffles, ballots and matches between the lanes of one wave.

use super::abi::{Fiber, wait};

/// Answers one group of lanes that can go on, and clears their waits. False if there is none.
///
/// A call with a mask goes on when all its lanes that have not ended are there. One without takes
/// the lanes at the same line, the earliest line first, which is how branches usually rejoin.
pub(super) fn exchange(lanes: &mut [Fiber]) -> bool {
    let select = |is_in: &dyn Fn(&Fiber) -> bool| {
        (lanes.iter().enumerate())
            .fold(0u64, |mask, (at, lane)| mask | u64::from(is_in(lane)) << at)
    };
    let is_exchanging =
        |lane: &&Fiber| matches!(lane.kind(), wait::SHUFFLE | wait::BALLOT | wait::MATCH);
    let alive = select(&|lane| lane.kind() != wait::EXITED);
    let masked =
        lanes.iter().filter(is_exchanging).filter(|lane| lane.mask != 0).find_map(|lane| {
            let group = select(&|other| other.kind() == lane.kind() && other.mask == lane.mask);
            (lane.mask & alive & !group == 0).then_some(group)
        });
    let unmasked = || {
        let earliest = lanes
            .iter()
            .filter(is_exchanging)
            .filter(|lane| lane.mask == 0)
            .map(|lane| lane.wait)
            .min()?;
        Some(select(&|lane| lane.wait == earliest && lane.mask == 0))
    };
    let Some(group) = masked.or_else(unmasked) else { return false };

    let mut values = [0; 64];
    values.iter_mut().zip(&*lanes).for_each(|(value, lane)| *value = lane.value);
    let is_member = |at: usize| at < 64 && group >> at & 1 == 1;
    let members_with = |is_in: &dyn Fn(u64) -> bool| {
        (0..64).fold(0, |mask, at| mask | u64::from(is_in(values[at])) << at) & group
    };
    let ballot = members_with(&|value| value != 0);
    for (_, lane) in lanes.iter_mut().enumerate().filter(|(at, _)| is_member(*at)) {
        let (own, source) = (lane.value, lane.source_lane as usize);
        lane.value = match lane.kind() {
            // AMD's hardware reads zero from a lane that takes no part.
            wait::SHUFFLE if is_member(source) => values[source],
            wait::SHUFFLE => 0,
            wait::BALLOT => ballot,
            _ => members_with(&|value| value == own),
        };
        lane.wait = 0;
    }
    true
}
