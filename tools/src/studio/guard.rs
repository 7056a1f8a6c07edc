//! Keeps other sites, which the designer's browser also has open, away from the studio.

use super::http::{Request, Response, Status};

const LOOPBACK: [&str; 3] = ["127.0.0.1", "localhost", "[::1]"];

/// For every request. A site that points its own name at loopback still has to send that name.
pub(super) fn admit(request: &Request<'_>) -> Result<(), Response> {
    let host = request.header("Host")?.filter(|host| is_loopback(host)).ok_or_else(|| {
        Response::error(Status::Forbidden, "the studio answers only as 127.0.0.1 or localhost")
    })?;
    match request.header("Origin")? {
        Some(origin) if origin.strip_prefix("http://") != Some(host) => Err(foreign()),
        _ => Ok(()),
    }
}

/// For the calls. No link or form can post JSON, and a script of another site would first have to ask.
pub(super) fn admit_call(request: &Request<'_>) -> Result<(), Response> {
    if request.method != "POST" {
        return Err(Response::error(Status::WrongMethod, "a call is a POST"));
    }
    if request.header("Sec-Fetch-Site")?.is_some_and(|site| site != "same-origin") {
        return Err(foreign());
    }
    match request.header("Content-Type")? {
        Some("application/json") => Ok(()),
        _ => Err(Response::error(Status::WrongType, "a call is application/json")),
    }
}

fn foreign() -> Response {
    Response::error(Status::Forbidden, "the studio answers only its own page")
}

/// Any port will do, so that the page works through a tunnel.
fn is_loopback(host: &str) -> bool {
    let with_port = host.rsplit_once(':').filter(|(_, port)| port.parse::<u16>().is_ok());
    let name = with_port.map_or(host, |(name, _)| name);
    LOOPBACK.iter().any(|it| it.eq_ignore_ascii_case(name))
}
