//! The page's files, which are all that the studio ever serves.

use super::http::{Request, Response, Status};

macro_rules! embed {
    ($($name:literal)*) => { &[$(($name, include_bytes!(concat!("page/", $name)))),*] };
}

const FILES: &[(&str, &[u8])] = embed! {
    "index.html" "icon.svg" "base.css" "battle.css" "unit.css" "dummy.css"
    "main.js" "api.js" "dom.js" "format.js" "keys.js" "store.js" "status.js"
    "map.js" "camera.js" "paint.js" "census.js" "transport.js"
    "unit.js" "actions.js" "log.js" "explanation.js"
    "dummy.js" "results.js" "chart.js"
};

pub(super) fn get(request: &Request<'_>) -> Result<Response, Response> {
    let wanted =
        if request.path == "/" { Some("index.html") } else { request.path.strip_prefix('/') };
    let (name, bytes) = (FILES.iter().find(|(name, _)| Some(*name) == wanted))
        .ok_or_else(|| Response::error(Status::NotFound, "the studio has no such file"))?;
    if request.method != "GET" {
        return Err(Response::error(Status::WrongMethod, "a file is asked for with GET"));
    }
    let media_type = match name.rsplit('.').next() {
        Some("html") => "text/html; charset=utf-8",
        Some("css") => "text/css; charset=utf-8",
        Some("svg") => "image/svg+xml",
        _ => "text/javascript; charset=utf-8",
    };
    Ok(Response::ok(media_type, *bytes))
}
