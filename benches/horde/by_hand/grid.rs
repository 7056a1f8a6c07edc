//! Finding the units near a point.

use abilium::hecs::{Entity, World};

use crate::crowd::Transform;

pub fn squared(a: [f32; 3], b: [f32; 3]) -> f32 {
    (a[0] - b[0]).powi(2) + (a[1] - b[1]).powi(2)
}

/// Cells of 8 metres, rebuilt on every frame as linked lists.
pub struct Grid {
    width: usize,
    heads: Vec<u32>,
    nodes: Vec<([f32; 3], Entity, u32)>,
}

impl Grid {
    pub fn new(side: f32) -> Self {
        let width = (side / 8.0) as usize + 2;
        Self { width, heads: vec![u32::MAX; width * width], nodes: Vec::new() }
    }

    fn cell(&self, x: f32) -> usize {
        ((x / 8.0) as usize).min(self.width - 1)
    }

    pub fn rebuild(&mut self, world: &mut World) {
        self.heads.fill(u32::MAX);
        self.nodes.clear();
        for (entity, at) in world.query_mut::<(Entity, &Transform)>() {
            let cell = self.cell(at.0[1]) * self.width + self.cell(at.0[0]);
            self.nodes.push((at.0, entity, self.heads[cell]));
            self.heads[cell] = self.nodes.len() as u32 - 1;
        }
    }

    pub fn near(&self, centre: [f32; 3], radius: f32, mut found: impl FnMut(f32, Entity)) {
        for y in self.cell(centre[1] - radius)..=self.cell(centre[1] + radius) {
            for x in self.cell(centre[0] - radius)..=self.cell(centre[0] + radius) {
                let mut link = self.heads[y * self.width + x];
                while let Some(&(at, entity, next)) = self.nodes.get(link as usize) {
                    link = next;
                    if squared(at, centre) <= radius * radius {
                        found(squared(at, centre), entity);
                    }
                }
            }
        }
    }
}
