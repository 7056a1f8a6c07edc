//! Carrying out what clients have asked for.

use abilium_core::{Code, Refusal};
use hecs::World;

use super::Server;
use super::peer::Peer;
use crate::content::Sight;
use crate::orders::{MOST_AHEAD, Order};
use crate::{Host, NetError};

/// How many orders a client may save up.
const BURST: f64 = 32.0;

impl Server {
    /// Runs those that are due. Clients take turns at going first.
    pub fn run_actions(&mut self, host: &mut impl Host, world: &mut World) -> Result<(), NetError> {
        host.check_world(world)?;
        let (now, rate, mut due) =
            (host.parts().clock.now, self.options.actions_per_step, Vec::new());
        self.turn += 1;
        let count = self.peers.len();
        for (position, peer) in
            self.peers.iter_mut().enumerate().filter_map(|(at, it)| Some((at, it.as_mut()?)))
        {
            peer.lead = peer.lead.max(peer.unmeasured.take().map(|clock| now - clock));
            peer.allowance = (peer.allowance + rate).min(BURST.max(rate));
            // One that is too far off was stamped before a rewind.
            while let Some(order) =
                peer.orders.pop_front_if(|it| it.time <= now || it.time > now + MOST_AHEAD)
            {
                due.push(((position + self.turn) % count, position, order));
            }
        }
        due.sort_by_key(|it| it.0);
        for (_, position, order) in due {
            let Some(peer) = &mut self.peers[position] else { continue };
            peer.done += 1;
            if let Err(mut refusal) = carry_out(peer, &order, &self.options, (host, world)) {
                refusal.effect.take_if(|it| !self.content.shows_effect(Sight::Public, *it));
                peer.refusals.push((order, refusal));
            }
        }
        Ok(())
    }
}

fn carry_out(
    peer: &mut Peer,
    order: &Order,
    options: &super::ServerOptions,
    (host, world): (&mut impl Host, &mut World),
) -> Result<(), Refusal> {
    if peer.allowance < 1.0 {
        return Err(Code::QueueFull.into());
    }
    peer.allowance -= 1.0;
    let population = &*host.parts().population;
    let actor = population
        .entity(order.actor)
        .filter(|_| peer.outlook.owned.contains(&order.actor))
        .ok_or(Code::InvalidEntity)?;
    order.aim.iter().try_for_each(|aim| options.permit(aim))?;
    let action = order.action(|id| peer.seen(id, population.entity(id)).map(|it| it.1.entity))?;
    let target = order
        .aim
        .as_ref()
        .and_then(|aim| Some(peer.seen(aim.target, population.entity(aim.target))?.0));
    target.into_iter().for_each(|slot| peer.pairs.press(slot));
    host.act(world, actor, &action)
}
