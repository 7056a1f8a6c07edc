//! What a catalog is compiled from, for tools that compile a variant of it.

use crate::compile::Redirect;
use crate::definitions::value::Literal;
use crate::definitions::{Attribute, Definitions, Template};
use crate::limits;

#[derive(Clone, Debug)]
pub struct Source {
    pub definitions: Definitions,
    pub redirects: Vec<Redirect>,
}

impl Source {
    pub fn with_template(self, name: &str, template: Template) -> Self {
        Self { definitions: self.definitions.template(name, template), ..self }
    }

    /// Adds the attribute `depth`: how far below the content's minimum an entity's health can go
    /// before it dies. It is 0 unless a template says otherwise.
    pub fn with_health_depth(mut self, depth: &str) -> Self {
        let (content, floor) = (&mut self.definitions, format!("{depth}_floor"));
        let Some(health) = content.death.as_ref().and_then(|it| it.health.as_deref()) else {
            return self;
        };
        let is = |name: &str, other: &str| name.trim().eq_ignore_ascii_case(other.trim());
        let attributes = &mut content.attribute.0;
        let health = attributes.iter_mut().find(|(name, _)| is(name, health));
        let Some(min) = health.and_then(|(_, it)| it.min.replace(floor.as_str().into())) else {
            return self;
        };
        let min = match min.0 {
            Literal::Text(name) if attributes.iter().any(|it| is(&it.0, &name)) => {
                let quote = if name.contains('"') { '\'' } else { '"' };
                format!("{quote}{name}{quote}")
            }
            Literal::Text(arithmetic) => arithmetic,
            Literal::Bool(number) => u8::from(number).to_string(),
            Literal::Integer(number) => number.to_string(),
            Literal::Float(number) => number.to_string(),
        };
        attributes.push((depth.to_owned(), Attribute::new()));
        attributes.push((floor, Attribute::new().formula(format!("({min}) - {depth}"))));
        content.room.get_or_insert_default().vital = Some((limits::MOST_IN_A_DOMAIN as u32).into());
        self
    }
}
