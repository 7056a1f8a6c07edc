// What the page and the studio say to each other. `../protocol.rs` has the other side.

export type Point = [number, number];
export type Plane = "xy" | "xz";
export type Source = "itself" | "foe" | "ally";

export type Wish =
  | { kind: "apply"; effect: string; from: Source }
  | { kind: "remove"; effect: string }
  | { kind: "use" | "receive"; ability: string };

/** The calls that change something. */
export type Order =
  | { call: "pick"; at: Point; within: number; plane: Plane }
  | { call: "next"; backwards?: boolean; team?: number; template?: string }
  | { call: "deselect" | "restart" }
  | { call: "edit"; unit: string; wish: Wish }
  | { call: "pause"; is_paused: boolean }
  | { call: "speed"; speed: number }
  | { call: "step"; frames: number }
  | { call: "seek"; frame: number }
  | { call: "train"; setup: Setup };

export type Call =
  | Order
  | { call: "state"; names: string; log: { edition: number; number: number } }
  | ({ call: "map" } & Window);

export interface Window { from: Point; to: Point; plane: Plane }

export interface State {
  time: number;
  allows_edits: boolean;
  /** A game has none. */
  battle: Battle | null;
  content: Content;
  /** Left out if the page has them. */
  names: Names | null;
  has_selection: boolean;
  unit: Unit | null;
  log: { edition: number; oldest: number; lines: Line[] };
  training: Training;
}

export interface Battle {
  frame: number;
  hertz: number;
  is_paused: boolean;
  is_replay: boolean;
  speed: number;
  alive: [number, number];
  strength: [number, number];
  is_over: boolean;
  winner: string | null;
  fault: string | null;
  patched: number | null;
  timeline: {
    first: number;
    last: number;
    /** A frame, and each side's survivors in it. */
    survivors: [number, number, number][];
    changes: number[];
  };
}

export interface Problem { file: string | null; line: number | null; message: string; text: string }

export interface Content {
  pack: string | null;
  patches: number;
  verdict: { errors: Problem[]; warnings: Problem[]; refusal: string | null; notes: string[] };
}

export interface Names {
  digest: string;
  attributes: string[];
  effects: string[];
  abilities: string[];
  aimed_abilities: string[];
  templates: { name: string; abilities: string[] }[];
}

export interface Heading {
  /** The least and the greatest x, y and z. An empty world has none. */
  bounds: [[number, number, number], [number, number, number]] | null;
  one_in: number;
  is_detailed: boolean;
  teams: { id: number; name: string; templates: { name: string; alive: number; dead: number }[] }[];
  selected: Point | null;
  target: Point | null;
}

export interface Frame {
  heading: Heading;
  window: Window;
  /** Four numbers to a dot: x, y, its template, and its team plus 256 times its health. */
  dots: Uint16Array;
}

export interface Timer { remaining: number; length: number; clock: string | null }

export interface Contribution {
  effect: string;
  operation: "add" | "percent" | "multiply" | "set";
  magnitude: number;
  stacks: number;
  is_paused: boolean;
  is_conditional: boolean;
}

export interface Attribute {
  name: string;
  base: number;
  value: number;
  min: number | null;
  max: number | null;
  contributions: Contribution[];
}

export interface Effect {
  instance: string;
  name: string;
  source: string;
  stacks: number;
  timer: Timer | null;
  is_paused: boolean;
  shield: number | null;
}

export interface Ability {
  name: string;
  timer: Timer | null;
  charges: [number, number] | null;
  refusal: { code: string; text: string } | null;
}

export interface Unit {
  id: string;
  name: string;
  side: number;
  team: string;
  owner: string | null;
  activity: "idle" | "casting" | "channeling" | "dead";
  health: [number, number] | null;
  casting: { ability: string; target: string | null; timer: Timer | null } | null;
  attributes: Attribute[];
  effects: Effect[];
  abilities: Ability[];
  tags: { name: string; count: number }[];
  states: { name: string; value: string }[];
}

export interface Line {
  number: number;
  time: number;
  kind: "taken" | "dealt" | "healing" | "silent" | "event" | "death" | "patch";
  text: string;
  account: Account | null;
}

export interface Formula { text: string; readings: { name: string; value: number; is_roll: boolean }[] }
export interface Step { label: string; before: number; after: number; formula: Formula | null }

export interface Account {
  headline: string;
  amount: number;
  health: number;
  steps: Step[];
  when: Formula | null;
  causes: string[];
}

export interface Setup {
  template: string;
  priority: string[];
  target: string | null;
  seconds: number;
  seeds: number;
  sweep: { attribute: string; range: Point | null } | null;
}

export interface Spread { mean: number; deviation: number; min: number; max: number }
export interface Sweep { attribute: string; points: { value: number; dps: Spread }[] }

export interface Outcome {
  template: string;
  priority: string[];
  target: string | null;
  seconds: number;
  seeds: number;
  dps: Spread;
  sources: { name: string; kind: string; uses: number; dps: Spread }[];
  unused: { name: string; reason: string }[];
  deaths: number;
  sweep: Sweep | null;
}

export interface Training {
  is_running: boolean;
  /** How many runs have ended. */
  runs: number;
  result: { Ok: Outcome } | { Err: string } | null;
}
