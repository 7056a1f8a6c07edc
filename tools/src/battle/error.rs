//! Why a battle could not be fought.

use abilium::net::NetError;
use abilium::rayon::ThreadPoolBuildError;
use abilium::{BuildError, ImportReport, PatchError, Refusal, SaveError};

use super::NetOptions;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("nobody can fight: the pack needs a template with `abilities`")]
    NoFighters,
    #[error(
        "nobody can fight: a template that is summoned is not recruited, unless it has a `meta.weight`"
    )]
    OnlySummons,
    #[error("the pack has no side `{0}`; its sides are `{1}` and `{2}`")]
    UnknownSide(String, String, String),
    #[error("template `{template}` cannot be spawned: {reason}")]
    CannotSpawn { template: String, reason: String },
    #[error("cannot start the threads: {0}")]
    Threads(#[from] ThreadPoolBuildError),
    #[error(transparent)]
    Build(#[from] BuildError),
    #[error("the runtime refused to go on: {0}")]
    Refused(Box<Refusal>),
    #[error(transparent)]
    Save(#[from] SaveError),
    #[error("the saved battle does not fit this pack: {0}")]
    OtherPack(ImportReport),
    #[error(
        "the saved battle does not fit this pack: some units are on neither of its sides, \
         `{0}` and `{1}`; has a team been renamed?"
    )]
    OtherSides(String, String),
    #[error(transparent)]
    Patch(Box<PatchError>),
    #[error("the new content has other sides than `{0}` and `{1}`, which are in the field")]
    NewSides(String, String),
    #[error("a battle with clients cannot take new content")]
    PatchWithClients,
    #[error("a battle can have from 1 to {} clients", NetOptions::MOST_CLIENTS)]
    Clients,
    #[error("each client needs a unit of its own: there are {clients} clients, and {units} units")]
    TooFewUnits { clients: usize, units: usize },
    #[error("{0}")]
    Link(&'static str),
    #[error("the network cannot go on: {0}")]
    Net(Box<NetError>),
}

impl From<NetError> for Error {
    fn from(error: NetError) -> Self {
        Self::Net(Box::new(error))
    }
}

impl From<Refusal> for Error {
    fn from(refusal: Refusal) -> Self {
        Self::Refused(Box::new(refusal))
    }
}
