//! What can go wrong between a server and a client.

use abilium_core::Refusal;
use abilium_persistence::envelope::DecodeError;

/// Why a packet, a connection or an option was refused.
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum NetError {
    /// The bytes are damaged, or were made for another [`ClientId`](crate::ClientId).
    #[error("the packet is damaged, or belongs to another connection")]
    Malformed,
    /// The two sides run different releases of Abilium.
    #[error("the server and the client run different releases of Abilium")]
    OtherRelease,
    /// The two sides have loaded content that differs in a name or a number.
    #[error("the server and the client have different content")]
    OtherContent,
    /// The server had more for the client than it could keep, and has given up on it.
    #[error("the client fell too far behind the server")]
    FellBehind,
    /// The server has no client with that id.
    #[error("no client with that id is connected")]
    UnknownClient,
    /// An option or an argument is out of range. The text gives the rule.
    #[error("{0}")]
    InvalidOption(&'static str),
    /// The runtime refused, as it does a world that is not its own.
    #[error("{0}")]
    Refused(#[from] Refusal),
}

#[doc(hidden)]
impl From<DecodeError> for NetError {
    fn from(_: DecodeError) -> Self {
        Self::Malformed
    }
}
