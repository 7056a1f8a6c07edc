//! Bounded requests from bytes, and responses to bytes.

use std::borrow::Cow;

const MOST_HEAD_BYTES: usize = 16 << 10;
const MOST_BODY_BYTES: usize = 16 << 10;
const MOST_HEADERS: usize = 64;
/// So many bytes are always either a whole request or a refused one.
pub(super) const MOST_REQUEST_BYTES: usize = MOST_HEAD_BYTES + MOST_BODY_BYTES + 1;

const SAFEGUARDS: &str = "Cache-Control: no-store\r\n\
    Content-Security-Policy: default-src 'none'; script-src 'self'; style-src 'self'; \
    img-src 'self'; connect-src 'self'; base-uri 'none'; form-action 'none'; \
    frame-ancestors 'none'; require-trusted-types-for 'script'\r\n\
    Cross-Origin-Opener-Policy: same-origin\r\n\
    Cross-Origin-Resource-Policy: same-origin\r\n\
    X-Content-Type-Options: nosniff\r\n";

pub(super) struct Request<'b> {
    pub method: &'b str,
    /// Without any query.
    pub path: &'b str,
    headers: Vec<httparse::Header<'b>>,
    pub body: &'b [u8],
    /// How many bytes it took up.
    pub length: usize,
    /// Whether the connection is to end with it.
    pub is_last: bool,
}

impl<'b> Request<'b> {
    /// The request that `bytes` begin with, or `None` if it has yet to arrive in full.
    pub fn parse(bytes: &'b [u8]) -> Result<Option<Self>, Response> {
        let too_long = || Response::error(Status::HeadTooLarge, "the request's head is too large");
        let mut headers = [httparse::EMPTY_HEADER; MOST_HEADERS];
        let mut head = httparse::Request::new(&mut headers);
        let head_length = match head.parse(&bytes[..bytes.len().min(MOST_HEAD_BYTES)]) {
            Ok(httparse::Status::Complete(length)) => length,
            Ok(httparse::Status::Partial) if bytes.len() < MOST_HEAD_BYTES => return Ok(None),
            Ok(httparse::Status::Partial) | Err(httparse::Error::TooManyHeaders) => {
                return Err(too_long());
            }
            Err(error) => return Err(Response::bad(format!("this is not HTTP: {error}"))),
        };
        let mut request = Self {
            method: head.method.unwrap_or_default(),
            path: head.path.and_then(|target| target.split('?').next()).unwrap_or_default(),
            headers: head.headers.to_vec(),
            body: &[],
            length: head_length,
            is_last: head.version == Some(0),
        };
        request.is_last |=
            request.header("Connection")?.is_some_and(|it| it.eq_ignore_ascii_case("close"));
        request.length += request.body_length()?;
        Ok(bytes.get(head_length..request.length).map(|body| Self { body, ..request }))
    }

    fn body_length(&self) -> Result<usize, Response> {
        if self.header("Transfer-Encoding")?.is_some() {
            return Err(Response::error(Status::LengthRequired, "give a Content-Length"));
        }
        match self.header("Content-Length")?.map_or(Ok(0), str::parse) {
            Ok(length @ 0..=MOST_BODY_BYTES) => Ok(length),
            Ok(_) => Err(Response::error(Status::TooLarge, "the request's body is too large")),
            Err(_) => Err(Response::bad("the Content-Length is not a length")),
        }
    }

    /// A header's value. It is refused if there are two, which could be read in two ways.
    pub fn header(&self, name: &str) -> Result<Option<&'b str>, Response> {
        let mut named = self.headers.iter().filter(|it| it.name.eq_ignore_ascii_case(name));
        match (named.next().map(|it| str::from_utf8(it.value)).transpose(), named.next()) {
            (Ok(value), None) => Ok(value),
            _ => Err(Response::bad(format!("{name} must be given once, as text"))),
        }
    }
}

#[derive(Clone, Copy)]
pub(super) enum Status {
    Ok,
    Bad,
    Forbidden,
    NotFound,
    WrongMethod,
    /// The request is well formed, but the world does not allow it now.
    Conflict,
    LengthRequired,
    TooLarge,
    WrongType,
    HeadTooLarge,
}

impl Status {
    fn line(self) -> &'static str {
        match self {
            Self::Ok => "200 OK",
            Self::Bad => "400 Bad Request",
            Self::Forbidden => "403 Forbidden",
            Self::NotFound => "404 Not Found",
            Self::WrongMethod => "405 Method Not Allowed",
            Self::Conflict => "409 Conflict",
            Self::LengthRequired => "411 Length Required",
            Self::TooLarge => "413 Content Too Large",
            Self::WrongType => "415 Unsupported Media Type",
            Self::HeadTooLarge => "431 Request Header Fields Too Large",
        }
    }
}

pub(super) struct Response {
    status: Status,
    media_type: &'static str,
    body: Cow<'static, [u8]>,
}

impl Response {
    pub fn ok(media_type: &'static str, body: impl Into<Cow<'static, [u8]>>) -> Self {
        Self { status: Status::Ok, media_type, body: body.into() }
    }

    pub fn json(value: &serde_json::Value) -> Self {
        Self::ok("application/json", value.to_string().into_bytes())
    }

    /// The page shows `message` to its user.
    pub fn error(status: Status, message: impl Into<String>) -> Self {
        let body = message.into().into_bytes().into();
        Self { status, media_type: "text/plain; charset=utf-8", body }
    }

    pub fn bad(message: impl Into<String>) -> Self {
        Self::error(Status::Bad, message)
    }

    pub fn conflict(message: impl ToString) -> Self {
        Self::error(Status::Conflict, message.to_string())
    }

    pub fn into_bytes(self) -> Vec<u8> {
        let head = format!(
            "HTTP/1.1 {}\r\nContent-Type: {}\r\nContent-Length: {}\r\n{SAFEGUARDS}\r\n",
            self.status.line(),
            self.media_type,
            self.body.len()
        );
        [head.as_bytes(), &self.body].concat()
    }
}
