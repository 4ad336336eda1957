//! Random kernels of branches, loops, helpers and wave calls, and a model that runs them as a GPU does:
//! one statement at a time, for a mask of lanes.

use fastrand::Rng;

const HELPERS: usize = 3;
/// Enough to be of interest, and few enough for a compiler that inlines everything.
const WAVE_CALLS: std::ops::Range<usize> = 15..50;

/// What each source starts with. AMD's compiler assumes that no shuffle reads from a lane that is away.
pub(crate) const PREAMBLE: &str = "__device__ unsigned __peer(unsigned value, int bits) {
    const bool is_there = __ballot(1) >> (threadIdx.x % warpSize ^ bits) & 1;
    return __shfl_xor(value, bits) * is_there;
}
";

/// Each is of the lane's number `lane` and its value `v`.
enum Expression {
    Constant(u32),
    Lane,
    Value,
    Ballot(Box<Condition>),
    /// From the lane whose number differs in these bits.
    Shuffle(Box<Expression>, u32),
    Call(usize, Box<Expression>),
    Choice(Box<Condition>, Box<Expression>, Box<Expression>),
    /// With `v` on the right, since C++ does not say which operand of `+` goes first.
    PlusValue(Box<Expression>),
}

enum Condition {
    LaneBelow(u32),
    /// Two bits of `v + lane`, from this one up, are not both 0.
    Bits(u32),
    Any(Box<Condition>),
    And(Box<Condition>, Box<Condition>),
    Not(Box<Condition>),
}

#[derive(Clone, Copy)]
enum Jump {
    Break,
    Continue,
    Return,
}

enum Statement {
    Mix(Expression),
    If(Condition, Vec<Statement>, Vec<Statement>),
    /// A `for`, a `while` or a `do`, of 1 to 3 rounds by the lane.
    Loop {
        form: u8,
        salt: u32,
        body: Vec<Statement>,
    },
    Switch(Vec<Statement>, Vec<Statement>),
    JumpIf(Condition, Jump),
}

/// Functions from `v` to `v`. Each may call those before it, and the last is the kernel's body.
pub(crate) struct Program {
    seed: u64,
    functions: Vec<Vec<Statement>>,
}

struct Generator {
    random: Rng,
    callable: usize,
}

impl Generator {
    fn condition(&mut self, depth: u32) -> Condition {
        match self.random.u8(..if depth == 0 { 4 } else { 7 }) {
            0 | 1 => Condition::LaneBelow(self.random.u32(1..40)),
            2 | 3 => Condition::Bits(self.random.u32(..8)),
            4 => Condition::Any(self.condition(depth - 1).into()),
            5 => Condition::Not(self.condition(depth - 1).into()),
            _ => Condition::And(self.condition(depth - 1).into(), self.condition(depth - 1).into()),
        }
    }

    fn expression(&mut self, depth: u32) -> Expression {
        if depth == 0 {
            return match self.random.u8(..4) {
                0 => Expression::Constant(self.random.u32(..100)),
                1 => Expression::Lane,
                2 => Expression::Value,
                _ => Expression::Ballot(self.condition(0).into()),
            };
        }
        let inner = self.expression(depth - 1).into();
        match self.random.u8(..7) {
            0 | 1 if self.callable > 0 => {
                Expression::Call(self.random.usize(..self.callable), inner)
            }
            0..=2 => Expression::Shuffle(inner, self.random.u32(1..32)),
            3 => Expression::Choice(
                self.condition(1).into(),
                inner,
                self.expression(depth - 1).into(),
            ),
            4 => Expression::PlusValue(inner),
            _ => Expression::Ballot(self.condition(2).into()),
        }
    }

    fn block(&mut self, depth: u32, is_in_loop: bool) -> Vec<Statement> {
        (0..self.random.usize(1..=3)).map(|_| self.statement(depth, is_in_loop)).collect()
    }

    fn statement(&mut self, depth: u32, is_in_loop: bool) -> Statement {
        match self.random.u8(..if depth == 0 { 4 } else { 11 }) {
            0 if is_in_loop => {
                let jump = [Jump::Break, Jump::Continue, Jump::Return][self.random.usize(..3)];
                Statement::JumpIf(Condition::Not(self.condition(1).into()), jump)
            }
            0..=3 => {
                let depth = self.random.u32(1..=2);
                Statement::Mix(self.expression(depth))
            }
            4..=6 => {
                let condition = self.condition(2);
                let taken = self.block(depth - 1, is_in_loop);
                let other = self.random.bool().then(|| self.block(depth - 1, is_in_loop));
                Statement::If(condition, taken, other.unwrap_or_default())
            }
            7 => Statement::Switch(self.block(depth - 1, false), self.block(depth - 1, false)),
            _ => Statement::Loop {
                form: self.random.u8(..3),
                salt: self.random.u32(1..9),
                body: self.block(depth - 1, true),
            },
        }
    }
}

impl Program {
    pub(crate) fn new(seed: u64) -> Self {
        let mut random = Rng::with_seed(seed);
        loop {
            let function = |callable| {
                let mut generator = Generator { random: random.fork(), callable };
                let depth = if callable == HELPERS { 3 } else { 2 };
                let mut body = generator.block(depth, false);
                body.push(generator.statement(0, false));
                body
            };
            let program = Self { seed, functions: (0..=HELPERS).map(function).collect() };
            if WAVE_CALLS.contains(&program.wave_calls(HELPERS)) {
                return program;
            }
        }
    }

    /// How many wave calls a function has once its helpers are inlined.
    fn wave_calls(&self, function: usize) -> usize {
        let text = self.spell_block(&self.functions[function], 0);
        let in_helper = |index| {
            text.matches(&format!("f{}_{index}(", self.seed)).count() * self.wave_calls(index)
        };
        text.matches("__").count() + (0..function).map(in_helper).sum::<usize>()
    }

    pub(crate) fn kernel_name(&self) -> String {
        format!("random_{}", self.seed)
    }

    /// A helper is defined before its callers or after them, so that lines say nothing of order.
    pub(crate) fn source(&self) -> String {
        let head = |index| format!("__device__ unsigned f{}_{index}(unsigned v)", self.seed);
        let mut source: String = (0..=HELPERS).map(|index| head(index) + ";\n").collect();
        let mut order: Vec<_> = (0..=HELPERS).collect();
        Rng::with_seed(self.seed).shuffle(&mut order);
        for index in order {
            source += &format!(
                "{} {{\n[[maybe_unused]] const unsigned lane = threadIdx.x % warpSize;\n{}return v;\n}}\n",
                head(index),
                self.spell_block(&self.functions[index], 0)
            );
        }
        source
            + &format!(
                "extern \"C\" __global__ void {}(int* out) {{ out[threadIdx.x] = f{}_{HELPERS}(threadIdx.x); }}\n",
                self.kernel_name(),
                self.seed
            )
    }

    fn spell_condition(&self, condition: &Condition) -> String {
        match condition {
            Condition::LaneBelow(limit) => format!("lane < {limit}"),
            Condition::Bits(from) => format!("((v + lane) >> {from} & 3) != 0"),
            Condition::Any(inner) => format!("__any({})", self.spell_condition(inner)),
            Condition::And(a, b) => {
                format!("({} && {})", self.spell_condition(a), self.spell_condition(b))
            }
            Condition::Not(inner) => format!("!({})", self.spell_condition(inner)),
        }
    }

    fn spell(&self, expression: &Expression) -> String {
        match expression {
            Expression::Constant(value) => format!("{value}u"),
            Expression::Lane => "lane".to_owned(),
            Expression::Value => "v".to_owned(),
            Expression::Ballot(of) => {
                format!("unsigned(__ballot({}) % 65521)", self.spell_condition(of))
            }
            Expression::Shuffle(value, bits) => {
                format!("__peer({}, {bits})", self.spell(value))
            }
            Expression::Call(index, value) => {
                format!("f{}_{index}({})", self.seed, self.spell(value))
            }
            Expression::Choice(condition, a, b) => {
                format!(
                    "({} ? {} : {})",
                    self.spell_condition(condition),
                    self.spell(a),
                    self.spell(b)
                )
            }
            Expression::PlusValue(value) => format!("({} + v)", self.spell(value)),
        }
    }

    fn spell_block(&self, block: &[Statement], depth: u32) -> String {
        let inner = |block: &[Statement]| self.spell_block(block, depth + 1);
        let spell = |statement: &Statement| match statement {
            Statement::Mix(value) => format!("v = v * 31 + {};\n", self.spell(value)),
            Statement::If(condition, taken, other) => match (&taken[..], &other[..]) {
                ([Statement::Mix(_)], []) => {
                    format!("if ({}) {}", self.spell_condition(condition), inner(taken))
                }
                _ => format!(
                    "if ({}) {{\n{}}} else {{\n{}}}\n",
                    self.spell_condition(condition),
                    inner(taken),
                    inner(other)
                ),
            },
            Statement::Loop { form, salt, body } => {
                let (left, body) = (format!("left{depth}"), inner(body));
                let start = format!("unsigned {left} = lane / {salt} % 3 + 1");
                match form {
                    0 => format!("for ({start}; {left} > 0; --{left}) {{\n{body}}}\n"),
                    1 => format!("{{ {start}; while ({left}--) {{\n{body}}} }}\n"),
                    _ => format!("{{ {start}; do {{\n{body}}} while (--{left}); }}\n"),
                }
            }
            Statement::Switch(first, rest) => format!(
                "switch (lane % 3) {{\ncase 0: {}break;\ncase 1: break;\ndefault: {}}}\n",
                inner(first),
                inner(rest)
            ),
            Statement::JumpIf(condition, jump) => {
                let jump = ["break", "continue", "return v"][*jump as usize];
                format!("if ({}) {jump};\n", self.spell_condition(condition))
            }
        };
        block.iter().map(spell).collect()
    }

    /// What a block of this many threads writes.
    pub(crate) fn model(&self, threads: u32, wave_size: u32) -> Vec<i32> {
        let waves = (0..threads).step_by(wave_size as usize).flat_map(|first| {
            let lanes = wave_size.min(threads - first);
            let values =
                self.call(HELPERS, each(|lane| first + lane as u32), u64::MAX >> (64 - lanes));
            values.into_iter().take(lanes as usize)
        });
        waves.map(u32::cast_signed).collect()
    }

    fn call(&self, function: usize, v: Values, active: u64) -> Values {
        let mut frame = Frame { program: self, v, continued: 0, broke: 0 };
        frame.run(&self.functions[function], active);
        frame.v
    }
}

type Values = [u32; 64];

fn each(value: impl FnMut(usize) -> u32) -> Values {
    std::array::from_fn(value)
}

fn lanes_where(active: u64, holds: impl Fn(usize) -> bool) -> u64 {
    (0..64).fold(0, |lanes, lane| lanes | u64::from(holds(lane)) << lane) & active
}

fn has(lanes: u64, lane: usize) -> bool {
    lanes >> lane & 1 == 1
}

/// One call of a function by a wave.
struct Frame<'a> {
    program: &'a Program,
    v: Values,
    /// The lanes that wait for the innermost loop's next round, and for its end.
    continued: u64,
    broke: u64,
}

impl Frame<'_> {
    fn test(&self, condition: &Condition, active: u64) -> u64 {
        match condition {
            Condition::LaneBelow(limit) => lanes_where(active, |lane| (lane as u32) < *limit),
            Condition::Bits(from) => {
                lanes_where(active, |lane| self.v[lane].wrapping_add(lane as u32) >> from & 3 != 0)
            }
            Condition::Any(inner) if self.test(inner, active) == 0 => 0,
            Condition::Any(_) => active,
            Condition::And(a, b) => self.test(b, self.test(a, active)),
            Condition::Not(inner) => active & !self.test(inner, active),
        }
    }

    fn evaluate(&self, expression: &Expression, active: u64) -> Values {
        match expression {
            Expression::Constant(value) => [*value; 64],
            Expression::Lane => each(|lane| lane as u32),
            Expression::Value => self.v,
            Expression::Ballot(condition) => [(self.test(condition, active) % 65521) as u32; 64],
            Expression::Shuffle(value, bits) => {
                let values = self.evaluate(value, active);
                each(|lane| {
                    Some(lane ^ *bits as usize)
                        .filter(|&from| has(active, from))
                        .map_or(0, |from| values[from])
                })
            }
            Expression::Call(index, value) => {
                self.program.call(*index, self.evaluate(value, active), active)
            }
            Expression::Choice(condition, a, b) => {
                let taken = self.test(condition, active);
                let (a, b) = (self.evaluate(a, taken), self.evaluate(b, active & !taken));
                each(|lane| if has(taken, lane) { a[lane] } else { b[lane] })
            }
            Expression::PlusValue(value) => {
                let values = self.evaluate(value, active);
                each(|lane| values[lane].wrapping_add(self.v[lane]))
            }
        }
    }

    /// Gives the lanes that reach the block's end.
    fn run(&mut self, block: &[Statement], active: u64) -> u64 {
        block.iter().fold(active, |active, statement| match active {
            0 => 0,
            _ => self.step(statement, active),
        })
    }

    fn step(&mut self, statement: &Statement, active: u64) -> u64 {
        match statement {
            Statement::Mix(value) => {
                let values = self.evaluate(value, active);
                for lane in (0..64).filter(|&lane| has(active, lane)) {
                    self.v[lane] = self.v[lane].wrapping_mul(31).wrapping_add(values[lane]);
                }
                active
            }
            Statement::If(condition, taken, other) => {
                let lanes = self.test(condition, active);
                self.run(taken, lanes) | self.run(other, active & !lanes)
            }
            Statement::Switch(first, rest) => {
                let case = |number| lanes_where(active, |lane| lane % 3 == number);
                self.run(first, case(0)) | case(1) | self.run(rest, case(2))
            }
            Statement::Loop { salt, body, .. } => {
                let outer = (self.continued, std::mem::take(&mut self.broke));
                let mut going = active;
                for round in 1..=3 {
                    self.continued = 0;
                    going = self.run(body, going) | self.continued;
                    let finished = lanes_where(going, |lane| lane as u32 / salt % 3 + 1 == round);
                    self.broke |= finished;
                    going &= !finished;
                }
                let after = self.broke;
                (self.continued, self.broke) = outer;
                after
            }
            Statement::JumpIf(condition, jump) => {
                let jumping = self.test(condition, active);
                match jump {
                    Jump::Break => self.broke |= jumping,
                    Jump::Continue => self.continued |= jumping,
                    Jump::Return => {}
                }
                active & !jumping
            }
        }
    }
}
