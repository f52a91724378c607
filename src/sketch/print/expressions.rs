//! Steps as Java expressions and statements.

use super::names::Names;
use super::variables::{Variables, wishes};
use crate::sketch::{
    Access, Check, Expected, Literal, Member, Op, Qualifier, Sketch, Step, Subject, Type,
};
use crate::syntax::HouseStyle;

/// Begins a statement that opens a block around all that follow it.
pub const OPENS_RESOURCE: &str = "try (";

const LONGEST_NAME_FROM_A_TYPE: usize = 16;
/// No variable gets so short a name.
const LAMBDA_PARAMETERS: [&str; Op::MOST_LAMBDA_PARAMETERS as usize] = ["x", "y", "z"];

pub struct Expressions<'a, 'n> {
    pub sketch: &'a Sketch,
    pub names: &'a mut Names<'n>,
    pub style: &'a HouseStyle,
    pub variables: Variables,
}

impl<'a, 'n> Expressions<'a, 'n> {
    pub fn new(
        sketch: &'a Sketch,
        checks: &[Check],
        names: &'a mut Names<'n>,
        style: &'a HouseStyle,
    ) -> Self {
        Self {
            sketch,
            names,
            style,
            variables: Variables::of(sketch, checks),
        }
    }

    /// The statements that lead up to the last step.
    pub fn arrangement(&mut self) -> Vec<String> {
        let mut statements = Vec::new();
        for at in 0..self.sketch.last() {
            if self.variables.is_statement[at] {
                statements.push(self.statement(at));
            }
        }
        statements
    }

    /// Gives the last step a variable.
    pub fn name_the_result(&mut self) {
        let last = self.sketch.last();
        let step = self.sketch.last_step();
        let mut wishes = wishes(self.sketch, last);
        // A project's own type says what it is. Any other result is just the result.
        if !matches!(step.op, Op::New { .. })
            && (step.ty.is_from_jdk()
                || step.ty.simple_name().len() > LONGEST_NAME_FROM_A_TYPE
                || step
                    .receiver()
                    .is_some_and(|it| self.sketch.steps[it].ty == step.ty))
        {
            wishes.insert(
                usize::from(step.name.is_some() && wishes.len() > 1),
                "result".to_owned(),
            );
        }
        self.variables.names[last] = Some(self.variables.fresh(&wishes));
    }

    pub fn statement(&mut self, at: usize) -> String {
        let step = &self.sketch.steps[at];
        let Some(name) = self.variables.names[at].clone() else {
            let is_whole = matches!(&step.op, Op::Verbatim(it) if it.statement);
            return self.written_out(at) + if is_whole { "" } else { ";" };
        };
        let value = match step.op {
            Op::Cast { implicit: true } if self.variables.names[step.inputs[0]].is_none() => {
                step.inputs[0]
            }

            _ => at,
        };
        let inferred = self.style.var_locals && value == at && step.is_call();
        let text = match &self.sketch.steps[value].op {
            Op::New { diamond: true, .. } if !inferred => self.construction(value, true),
            Op::Array { .. } if value == at && step.ty == step.ty.erased() => {
                self.braces(&step.inputs)
            }
            Op::Cast { .. } if step.ty.is("java.lang.Object") => {
                self.value(self.sketch.steps[value].inputs[0])
            }
            _ => self.written_out(value),
        };
        let declaration = self.declaration(&step.ty, inferred, &name, &text);
        match step.closing_throws {
            Some(_) => format!(
                "{OPENS_RESOURCE}{}) {{",
                declaration
                    .trim_start_matches("final ")
                    .trim_end_matches(';')
            ),
            None => declaration,
        }
    }

    pub fn declaration(&mut self, ty: &Type, inferred: bool, name: &str, value: &str) -> String {
        let modifier = if self.style.final_locals {
            "final "
        } else {
            ""
        };
        let ty = if inferred {
            "var".to_owned()
        } else {
            self.names.of(ty)
        };
        format!("{modifier}{ty} {name} = {value};")
    }

    /// A step where its value is needed.
    pub fn value(&mut self, at: usize) -> String {
        self.variables.names[at]
            .clone()
            .unwrap_or_else(|| self.written_out(at))
    }

    /// The same, in parentheses if it binds more loosely than its place allows.
    fn operand(&mut self, at: usize, loosest: u8) -> String {
        let looseness = match &self.sketch.steps[at].op {
            Op::Cast { .. } => 1,
            Op::Value { literal } if literal.source(&mut |_| String::new()).starts_with('-') => {
                u8::MAX
            }
            Op::Verbatim(verbatim) => verbatim.looseness,
            _ => 0,
        };
        match looseness > loosest && self.variables.names[at].is_none() {
            true => format!("({})", self.value(at)),
            false => self.value(at),
        }
    }

    pub fn written_out(&mut self, at: usize) -> String {
        let step = &self.sketch.steps[at];
        match &step.op {
            Op::Value { literal } => self.literal(literal),
            Op::Host => "this".to_owned(),
            Op::New { .. } => self.construction(at, false),
            Op::Call { member, qualifier } => {
                format!(
                    "{}({})",
                    self.selection(step, member, qualifier),
                    self.arguments(step)
                )
            }
            Op::Read {
                member, qualifier, ..
            } => self.selection(step, member, qualifier),
            Op::Write { member, qualifier } => {
                format!(
                    "{} = {}",
                    self.selection(step, member, qualifier),
                    self.value(step.arguments()[0])
                )
            }
            Op::Array { .. } => format!(
                "new {} {}",
                self.names.of(&step.ty.erased()),
                self.braces(&step.inputs)
            ),
            Op::Cast { implicit: true } => self.value(step.inputs[0]),
            Op::Cast { implicit: false } => format!(
                "({}) {}",
                self.names.of(&step.ty),
                self.operand(step.inputs[0], 1)
            ),
            Op::Lambda { arity, is_void } => {
                let parameters = match &LAMBDA_PARAMETERS[..usize::from(*arity)] {
                    [only] => (*only).to_owned(),
                    all => format!("({})", all.join(", ")),
                };
                let body = match step.inputs.first() {
                    _ if *is_void => "{ }".to_owned(),
                    Some(value) => self.value(*value),
                    None => LAMBDA_PARAMETERS[0].to_owned(),
                };
                format!("{parameters} -> {body}")
            }
            Op::Verbatim(verbatim) => {
                let mut text = verbatim.parts[0].clone();
                for (input, part) in step.inputs.iter().zip(&verbatim.parts[1..]) {
                    let loosest = match (text.chars().last(), verbatim.captures) {
                        (Some('['), false) => u8::MAX,
                        (None, false) => verbatim.looseness,
                        (_, false) => verbatim.looseness.saturating_sub(1),
                        (_, true) => 0,
                    };
                    text += &self.operand(*input, loosest);
                    text += part;
                }
                text
            }
        }
    }

    fn braces(&mut self, elements: &[usize]) -> String {
        let elements: Vec<String> = elements.iter().map(|it| self.value(*it)).collect();
        self.braced(&elements.join(", "))
    }

    pub fn braced(&self, elements: &str) -> String {
        let space = if self.style.spaced_braces && !elements.is_empty() {
            " "
        } else {
            ""
        };
        format!("{{{space}{elements}{space}}}")
    }

    fn construction(&mut self, at: usize, diamond: bool) -> String {
        let step = &self.sketch.steps[at];
        let ty = match diamond || step.ty.text().contains('?') {
            true => self.names.of(&step.ty.erased()) + "<>",
            false => self.names.of(&step.ty),
        };
        format!("new {ty}({})", self.arguments(step))
    }

    fn selection(&mut self, step: &Step, member: &Member, qualifier: &Qualifier) -> String {
        let name = &member.name;
        match (step.receiver(), qualifier) {
            (Some(receiver), _) if self.sketch.steps[receiver].op == Op::Host => name.clone(),
            (Some(receiver), _) => format!("{}.{name}", self.operand(receiver, 0)),
            (None, Qualifier::Class(class)) => format!("{}.{name}", self.names.of(class)),
            (None, Qualifier::Imported) if !self.names.is_known(name) => {
                self.names.member(member.owner.text(), name)
            }
            (None, _) => name.clone(),
        }
    }

    fn arguments(&mut self, call: &Step) -> String {
        let steps = &self.sketch.steps;
        let nulls = call
            .arguments()
            .iter()
            .filter(|it| steps[**it].literal() == Some(&Literal::Null));
        let overloaded = call.member().is_some_and(|it| it.is_overloaded);
        let all_in_doubt = overloaded && nulls.count() > 1;
        let mut written = Vec::new();
        for argument in call.arguments() {
            let step = &steps[*argument];
            if step.op == (Op::Array { spread: true }) {
                let alone = step.inputs.len() == 1;
                written.extend(step.inputs.iter().map(|it| self.argument(*it, alone)));
            } else {
                let contested = call
                    .parameter_for(*argument)
                    .is_some_and(|it| it.is_contested);
                written.push(self.argument(
                    *argument,
                    all_in_doubt || contested || (overloaded && step.ty.is_array()),
                ));
            }
        }
        written.join(", ")
    }

    fn argument(&mut self, at: usize, null_needs_cast: bool) -> String {
        let step = &self.sketch.steps[at];
        match null_needs_cast
            && step.op
                == (Op::Value {
                    literal: Literal::Null,
                }) {
            true => format!("({}) null", self.names.of(&step.ty)),
            false => self.value(at),
        }
    }

    fn literal(&mut self, literal: &Literal) -> String {
        literal.source(&mut |ty| self.names.of(ty))
    }

    /// A text whose lines end as the platform's do.
    fn lines(&mut self, text: &str) -> String {
        let quoted = |text: &str| Literal::String(text.to_owned()).source(&mut |_| String::new());
        match text.strip_suffix('\n').filter(|it| !it.contains('\n')) {
            Some("") => "System.lineSeparator()".to_owned(),
            Some(line) => format!("{} + System.lineSeparator()", quoted(line)),
            None => format!(
                "String.format({})",
                quoted(&text.replace('%', "%%").replace('\n', "%n"))
            ),
        }
    }

    /// What a check compares, up to the first `links` accesses of its path.
    pub fn actual(&mut self, check: &Check, links: usize) -> String {
        let mut text = match &check.subject {
            Subject::Step(at) if links == 0 => self.value(*at),
            Subject::Step(at) => self.operand(*at, 0),
            Subject::Fixture(fixture) => fixture.member.name.clone(),
        };
        for access in &check.path[..links] {
            text += &match access {
                Access::Call { name, argument, .. } => {
                    let argument = argument.as_ref().map(|it| self.expected(it));
                    format!(".{name}({})", argument.unwrap_or_default())
                }
                Access::Index(index) => format!("[{index}]"),
                _ => format!(".{}", access.name()),
            };
        }
        text
    }

    /// An expected value as an expression; several elements as a list of arguments.
    pub fn expected(&mut self, expected: &Expected) -> String {
        match expected {
            Expected::Literal(Literal::String(text))
                if self.sketch.has_platform_line_ends && text.contains('\n') =>
            {
                self.lines(text)
            }
            Expected::Literal(literal) => self.literal(literal),
            Expected::Constant { ty, name } => format!("{}.{name}", self.names.of(ty)),
            Expected::Number { ty, text } => match text.as_str() {
                "0" => format!("{}.ZERO", self.names.of(ty)),
                "1" => format!("{}.ONE", self.names.of(ty)),
                _ => format!("new {}(\"{text}\")", self.names.of(ty)),
            },
            Expected::Elements(elements) => {
                let written: Vec<String> = elements.iter().map(|it| self.expected(it)).collect();
                written.join(", ")
            }
            Expected::Same(at) => self.value(*at),
            Expected::Thrown(ty) => format!("{}.class", self.names.of(ty)),
            Expected::Present => String::new(),
        }
    }
}
