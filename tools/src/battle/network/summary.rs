//! How a battle's network did.

use std::fmt;

use serde::Serialize;

use super::NetOptions;
use crate::battle::grouped;

/// The fields that are not skipped are the keys of `net` in `--json`.
#[derive(Debug, Serialize)]
pub struct NetSummary {
    /// What the server sent during the battle, lost or not: the mean for one client.
    pub bytes_per_second: f64,
    /// In either direction.
    pub largest_packet: usize,
    pub predicted: u64,
    pub corrected: u64,
    /// How many clients differ from the server.
    pub diverged: usize,
    #[serde(skip)]
    pub options: NetOptions,
    /// The first difference of each of those.
    #[serde(skip)]
    pub differences: Vec<String>,
}

impl fmt::Display for NetSummary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let NetOptions { clients, loss, latency } = self.options;
        let (clients, loss, ms) = (grouped(clients as u64), loss * 100.0, latency * 1e3);
        writeln!(
            f,
            "  clients      {clients}, with {loss:.1}% loss and a round trip of {ms:.0} ms"
        )?;
        let [rate, largest] =
            [self.bytes_per_second.round() as u64, self.largest_packet as u64].map(grouped);
        writeln!(
            f,
            "  sent         {rate} bytes a second for each; largest packet {largest} bytes"
        )?;
        writeln!(f, "  predicted    {}", grouped(self.predicted))?;
        writeln!(f, "  corrected    {}", grouped(self.corrected))?;
        write!(f, "  diverged     {}", grouped(self.diverged as u64))
    }
}
