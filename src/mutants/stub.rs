//! The bodies that Descartes' operators put in the place of a whole method.

use anyhow::{Context, Result};

use super::Operator;
use super::body::Body;
use super::fault::{Value, boxing};
use crate::bytecode::opcode::*;
use crate::bytecode::{Instruction, Member, Operand, PoolWriter, descriptor};

/// The classes under `java/` that `new` knows to have a public constructor without parameters.
const INSTANTIABLE: &str = "io/ByteArrayOutputStream io/IOException io/StringWriter lang/Error
    lang/Exception lang/IllegalArgumentException lang/IllegalStateException lang/Object
    lang/RuntimeException lang/StringBuffer lang/StringBuilder lang/Thread lang/Throwable
    util/ArrayDeque util/ArrayList util/BitSet util/Date util/GregorianCalendar util/HashMap
    util/HashSet util/Hashtable util/IdentityHashMap util/LinkedHashMap util/LinkedHashSet
    util/LinkedList util/PriorityQueue util/Properties util/Random util/Stack util/TreeMap
    util/TreeSet util/Vector util/WeakHashMap util/concurrent/CompletableFuture
    util/concurrent/ConcurrentHashMap util/concurrent/CopyOnWriteArrayList
    util/concurrent/atomic/AtomicBoolean util/concurrent/atomic/AtomicInteger
    util/concurrent/atomic/AtomicLong util/concurrent/atomic/AtomicReference";

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Stub {
    Void,
    Null,
    EmptyArray,
    /// The descriptor of a primitive type, and a value. It also serves for that type's box.
    Constant(char, u8),
    Text(&'static str),
    New,
    EmptyOptional,
    /// The first argument that has the type of the result.
    Argument,
    This,
}

impl Stub {
    /// With Descartes' ids.
    pub(super) const DEFAULTS: [(Self, &'static str); 21] = [
        (Self::Void, "void"),
        (Self::Null, "null"),
        (Self::EmptyArray, "empty"),
        (Self::Constant('Z', 1), "true"),
        (Self::Constant('Z', 0), "false"),
        (Self::Constant('I', 0), "0"),
        (Self::Constant('I', 1), "1"),
        (Self::Constant('S', 0), "(short)0"),
        (Self::Constant('S', 1), "(short)1"),
        (Self::Constant('B', 0), "(byte)0"),
        (Self::Constant('B', 1), "(byte)1"),
        (Self::Constant('J', 0), "0L"),
        (Self::Constant('J', 1), "1L"),
        (Self::Constant('D', 0), "0.0"),
        (Self::Constant('D', 1), "1.0"),
        (Self::Constant('F', 0), "0.0f"),
        (Self::Constant('F', 1), "1.0f"),
        (Self::Constant('C', b' '), r"'\40'"),
        (Self::Constant('C', b'A'), "'A'"),
        (Self::Text(""), r#""""#),
        (Self::Text("A"), r#""A""#),
    ];

    const ON_REQUEST: [(Self, &'static str); 4] = [
        (Self::New, "new"),
        (Self::EmptyOptional, "optional"),
        (Self::Argument, "argument"),
        (Self::This, "this"),
    ];

    pub(super) fn all() -> impl Iterator<Item = (Self, &'static str)> {
        Self::DEFAULTS.into_iter().chain(Self::ON_REQUEST)
    }

    pub(super) fn suits(self, body: &Body) -> bool {
        let result = body.result_type();
        let class = descriptor::class_name(result);
        match self {
            Self::Void => result == "V",
            Self::Null => result.starts_with(['L', '[']),
            Self::EmptyArray => result.starts_with('['),
            Self::Constant(primitive, _) => {
                result.starts_with(primitive) || class == Some(descriptor::box_of(primitive))
            }
            Self::Text(_) => class == Some("java/lang/String"),
            Self::New => class.and_then(instantiated).is_some(),
            Self::EmptyOptional => class == Some("java/util/Optional"),
            Self::Argument => argument(body).is_some(),
            Self::This => !body.method.is_static() && class.is_some_and(|it| is_own_type(body, it)),
        }
    }

    /// The whole new body, down to its return.
    pub(super) fn instructions(
        self,
        body: &Body,
        pool: &mut PoolWriter,
    ) -> Result<Vec<Instruction>> {
        let result = body.result_type();
        // Loads and returns come in runs of int, long, float, double and reference.
        let type_number = match result.as_bytes() {
            b"J" => 1,
            b"F" => 2,
            b"D" => 3,
            [b'L' | b'[', ..] => 4,
            _ => 0,
        };
        let load = |local| Instruction::new(ILOAD + type_number, Operand::Local(local));
        let mut instructions = match self {
            Self::Void => return Ok(vec![Instruction::plain(RETURN)]),
            Self::Null => Value::Null.push(pool)?,
            Self::EmptyOptional => Value::EmptyOptional.push(pool)?,
            Self::EmptyArray => empty_array(&result[1..], pool)?,
            Self::Constant(primitive, value) => {
                let mut pushed = vec![constant(primitive, value, pool)?];
                if result.starts_with('L') {
                    pushed.push(boxing(primitive, pool)?);
                }
                pushed
            }
            Self::Text(text) => vec![Instruction::new(LDC, Operand::Constant(pool.string(text)?))],
            Self::New => new_instance(result, pool)?,
            Self::Argument => vec![load(argument(body).context("no argument suits")?)],
            Self::This => vec![load(0)],
        };
        instructions.push(Instruction::plain(IRETURN + type_number));
        Ok(instructions)
    }

    /// The new body as a Java statement.
    pub(super) fn statement(self, body: &Body) -> String {
        let result = body.result_type();
        let value = match self {
            Self::Void => return "return;".into(),
            Self::EmptyArray => {
                format!("new {}", descriptor::simple_name(result)).replacen("[]", "[0]", 1)
            }
            Self::New => {
                let class = descriptor::class_name(result).and_then(instantiated);
                format!("new {}()", descriptor::simple_name(class.unwrap_or(result)))
            }
            Self::EmptyOptional => "Optional.empty()".into(),
            Self::Argument => {
                let mut parameters = body.code.variables.iter().filter(|one| one.start == 0);
                let named = parameters.find(|one| Some(one.local) == argument(body));
                named.map_or("/* the first argument of that type */".into(), |one| {
                    one.name.to_string()
                })
            }
            _ => Operator::ReplaceBody(self).name().into(),
        };
        format!("return {value};")
    }

    /// For the constants, `void`, `null` and `optional`, this is Descartes' wording.
    pub(super) fn description(self) -> String {
        let value = match self {
            Self::Void => return "Removed all instructions in the method".into(),
            Self::EmptyArray => return "Method body replaced by: return an empty array".into(),
            Self::New => return "Method body replaced by: return a new instance".into(),
            Self::Argument => return "Method body replaced by: return an argument".into(),
            Self::Null => "null;",
            Self::EmptyOptional => "Optional.empty();",
            _ => Operator::ReplaceBody(self).name(),
        };
        format!("All method instructions replaced by: return {value}")
    }
}

/// The local that holds the first argument of the result's type.
fn argument(body: &Body) -> Option<u16> {
    let parameters = descriptor::parameters(&body.method.descriptor).ok()?;
    let index = (parameters.iter()).position(|parameter| *parameter == body.result_type())?;
    let wide = parameters[..index]
        .iter()
        .filter(|it| descriptor::is_wide(it));
    u16::try_from(usize::from(!body.method.is_static()) + index + wide.count()).ok()
}

/// Like Descartes, this looks no further than the direct supertypes.
fn is_own_type(body: &Body, name: &str) -> bool {
    let class = body.class;
    let mut types = [&class.name]
        .into_iter()
        .chain(&class.superclass)
        .chain(&class.interfaces);
    name == "java/lang/Object" || types.any(|own| &**own == name)
}

/// The class of which `new` makes an instance, for a result of this type.
fn instantiated(result: &str) -> Option<&str> {
    Some(match result.strip_prefix("java/")? {
        "lang/Iterable" | "util/Collection" | "util/List" => "java/util/ArrayList",
        "util/Queue" => "java/util/LinkedList",
        "util/Set" => "java/util/HashSet",
        "util/Map" => "java/util/HashMap",
        other if INSTANTIABLE.split_whitespace().any(|it| it == other) => result,
        _ => return None,
    })
}

fn new_instance(result: &str, pool: &mut PoolWriter) -> Result<Vec<Instruction>> {
    let owner = descriptor::class_name(result).and_then(instantiated);
    let owner = owner.context("the result cannot be instantiated")?;
    let constructor = Member {
        owner,
        name: "<init>",
        descriptor: "()V",
    };
    Ok(vec![
        Instruction::new(NEW, Operand::Constant(pool.class(owner)?)),
        Instruction::plain(DUP),
        Instruction::new(
            INVOKESPECIAL,
            Operand::Constant(pool.method(constructor, false)?),
        ),
    ])
}

fn empty_array(element: &str, pool: &mut PoolWriter) -> Result<Vec<Instruction>> {
    const FIRST_TYPE_CODE: usize = 4;
    let create = match "ZCFDBSIJ".find(element) {
        Some(index) => Instruction::new(NEWARRAY, Operand::Value((FIRST_TYPE_CODE + index) as i16)),
        None => {
            let class = pool.class(descriptor::class_name(element).unwrap_or(element))?;
            Instruction::new(ANEWARRAY, Operand::Constant(class))
        }
    };
    Ok(vec![Instruction::plain(ICONST_0), create])
}

fn constant(primitive: char, value: u8, pool: &mut PoolWriter) -> Result<Instruction> {
    Ok(match primitive {
        'J' => Instruction::plain(LCONST_0 + value),
        'F' => Instruction::plain(FCONST_0 + value),
        'D' => Instruction::plain(DCONST_0 + value),
        _ => Instruction::push_int(value.into(), pool)?,
    })
}
