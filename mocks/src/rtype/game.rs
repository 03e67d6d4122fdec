//! The two games. They depend on nothing but their inputs and the number of ticks.

use std::collections::BTreeMap;

pub const TICKS_A_SECOND: u32 = 60;
pub const WIDTH: i32 = 850;
pub const HEIGHT: i32 = 478;
const ENEMY_PERIOD: u64 = 120;
const RELOAD_TICKS: u64 = 30;
const SOUND_TICKS: u64 = 60;
/// How near two things must come to touch.
const REACH: i32 = 24;
const PADDLE_REACH: i32 = 48;

#[derive(Clone, Copy, PartialEq)]
pub enum Title {
    RType,
    Pong,
}

impl Title {
    pub const NAMED: [(&str, Self); 2] = [("rType", Self::RType), ("pong", Self::Pong)];

    pub fn seats(self) -> usize {
        if self == Self::RType { 4 } else { 2 }
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Background,
    Player,
    Shot,
    Enemy,
    Ball,
    Score(u32),
    /// With its name among the assets.
    Sound(&'static str),
}

#[derive(Clone, Copy)]
pub struct Entity {
    pub id: u64,
    pub kind: Kind,
    pub x: i32,
    pub y: i32,
    /// Pixels a tick.
    velocity: (i32, i32),
    pub faces_left: bool,
    /// The tick at which a sound ends, or a ship can shoot again.
    until: u64,
}

#[derive(Clone, Copy)]
pub enum Change {
    Created,
    Moved,
    Flipped,
    Died,
}

#[derive(Clone, Copy)]
pub enum Move {
    Step(i32, i32),
    Shoot,
    Flip,
}

pub struct Game {
    pub title: Title,
    entities: BTreeMap<u64, Entity>,
    next_id: u64,
    pub tick: u64,
    /// What the players have yet to be told.
    pub changes: Vec<(Change, Entity)>,
}

impl Game {
    pub fn new(title: Title) -> Self {
        let mut game = Self { title, entities: BTreeMap::new(), next_id: 0, tick: 0, changes: Vec::new() };
        game.create(Kind::Background, (WIDTH / 2, HEIGHT / 2), (0, 0));
        game.create(Kind::Score(0), (248, 50), (0, 0));
        if title == Title::Pong {
            game.create(Kind::Score(0), (600, 50), (0, 0));
        }
        game.changes.clear();
        game
    }

    /// All that can be seen.
    pub fn scene(&self) -> impl Iterator<Item = &Entity> {
        self.entities.values().filter(|entity| !matches!(entity.kind, Kind::Sound(_)))
    }

    fn all(&self, kind: Kind) -> impl Iterator<Item = Entity> {
        self.entities.values().filter(move |entity| entity.kind == kind).copied()
    }

    fn create(&mut self, kind: Kind, (x, y): (i32, i32), velocity: (i32, i32)) -> u64 {
        let until = if matches!(kind, Kind::Sound(_)) { self.tick + SOUND_TICKS } else { 0 };
        let id = self.next_id;
        self.next_id += 1;
        self.put(Change::Created, Entity { id, kind, x, y, velocity, faces_left: false, until });
        id
    }

    fn put(&mut self, change: Change, entity: Entity) {
        self.entities.insert(entity.id, entity);
        self.changes.push((change, entity));
    }

    pub fn remove(&mut self, id: u64) {
        self.changes.extend(self.entities.remove(&id).map(|entity| (Change::Died, entity)));
    }

    fn play(&mut self, sound: &'static str) {
        self.create(Kind::Sound(sound), (0, 0), (0, 0));
    }

    /// A client says that a sound is over.
    pub fn end_sound(&mut self, id: u64) {
        if self.entities.get(&id).is_some_and(|entity| matches!(entity.kind, Kind::Sound(_))) {
            self.remove(id);
        }
    }

    pub fn add_player(&mut self) -> u64 {
        let others: Vec<_> = self.all(Kind::Player).collect();
        let place = match self.title {
            Title::RType => (50, 95 * (others.len() as i32 + 1)),
            Title::Pong => {
                (if others.iter().any(|other| other.x < WIDTH / 2) { WIDTH - 35 } else { 35 }, HEIGHT / 2)
            }
        };
        let id = self.create(Kind::Player, place, (0, 0));
        if self.title == Title::Pong && others.len() == 1 && self.all(Kind::Ball).next().is_none() {
            self.create(Kind::Ball, (WIDTH / 2, HEIGHT / 2), (6, 2));
        }
        id
    }

    pub fn speed(&self) -> i32 {
        if self.title == Title::RType { 3 } else { 5 }
    }

    pub fn apply(&mut self, player: u64, input: Move) {
        let Some(&ship) = self.entities.get(&player) else { return };
        match (input, self.title) {
            (Move::Step(dx @ 0, dy), _) | (Move::Step(dx, dy), Title::RType) => {
                let (x, y) = (ship.x + dx * self.speed(), ship.y + dy * self.speed());
                if (0..=WIDTH).contains(&x) && (0..=HEIGHT).contains(&y) {
                    self.put(Change::Moved, Entity { x, y, ..ship });
                }
            }
            (Move::Flip, Title::RType) => {
                self.put(Change::Flipped, Entity { faces_left: !ship.faces_left, ..ship })
            }
            (Move::Shoot, Title::RType) if self.tick >= ship.until => {
                self.entities.insert(player, Entity { until: self.tick + RELOAD_TICKS, ..ship });
                let heading = if ship.faces_left { -1 } else { 1 };
                self.create(Kind::Shot, (ship.x + 30 * heading, ship.y), (16 * heading, 0));
                self.play("shot_sound");
            }
            _ => {}
        }
    }

    pub fn advance(&mut self) {
        if self.title == Title::RType && self.tick.is_multiple_of(ENEMY_PERIOD) {
            let lane = (self.tick / ENEMY_PERIOD % 4) as i32;
            self.create(Kind::Enemy, (WIDTH, 95 * (lane + 1)), (-5, 0));
        }
        self.tick += 1;
        let mut next = 0;
        while let Some((_, &entity)) = self.entities.range(next..).next() {
            next = entity.id + 1;
            let moved = Entity { x: entity.x + entity.velocity.0, y: entity.y + entity.velocity.1, ..entity };
            match entity.kind {
                Kind::Sound(_) if self.tick >= entity.until => self.remove(entity.id),
                Kind::Shot | Kind::Enemy if !(0..=WIDTH).contains(&moved.x) => self.remove(entity.id),
                Kind::Shot => self.fly(moved),
                Kind::Enemy => self.put(Change::Moved, moved),
                Kind::Ball => self.roll(moved),
                _ => {}
            }
        }
    }

    fn fly(&mut self, shot: Entity) {
        let hit = self
            .all(Kind::Enemy)
            .find(|enemy| (enemy.x - shot.x).abs().max((enemy.y - shot.y).abs()) < REACH);
        let Some(enemy) = hit else { return self.put(Change::Moved, shot) };
        self.remove(shot.id);
        self.remove(enemy.id);
        self.play("hit_sound");
        self.score(0);
    }

    fn roll(&mut self, mut ball: Entity) {
        if !(0..=HEIGHT).contains(&ball.y) {
            ball.velocity.1 *= -1;
        }
        let meets = |paddle: Entity| {
            (0..REACH).contains(&((paddle.x - ball.x) * ball.velocity.0.signum()))
                && (paddle.y - ball.y).abs() < PADDLE_REACH
        };
        if self.all(Kind::Player).any(meets) {
            ball.velocity.0 *= -1;
            self.play("bounce_sound");
        } else if !(0..=WIDTH).contains(&ball.x) {
            self.score(usize::from(ball.x < 0));
            (ball.x, ball.y, ball.velocity.0) = (WIDTH / 2, HEIGHT / 2, -ball.velocity.0);
        }
        self.put(Change::Moved, ball);
    }

    fn score(&mut self, board: usize) {
        let boards = self.entities.values().filter_map(|entity| {
            if let Kind::Score(points) = entity.kind { Some((points, *entity)) } else { None }
        });
        if let Some((points, entity)) = { boards }.nth(board) {
            self.put(Change::Created, Entity { kind: Kind::Score(points + 1), ..entity });
        }
    }
}
