package caseharden.compiler;

import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.stream.Collectors;
import javax.lang.model.element.Element;
import javax.lang.model.element.ExecutableElement;
import javax.lang.model.type.DeclaredType;
import javax.lang.model.type.TypeKind;
import javax.lang.model.type.TypeMirror;
import javax.lang.model.type.WildcardType;
import javax.lang.model.util.ElementFilter;

/** The few ways in which a test makes the JDK's types. None of them reaches a file, a socket or the clock. */
final class JdkMakers {
    private static final String STRING = "java.lang.String";
    /** A type, then the class, name and parameters of something that makes one. */
    private static final String[][] PLAIN = {
        {"java.math.BigDecimal", "java.math.BigDecimal", "<init>", STRING},
        {"java.math.BigInteger", "java.math.BigInteger", "valueOf", "long"},
        {"java.lang.StringBuilder", "java.lang.StringBuilder", "<init>", ""},
        {"java.lang.StringBuffer", "java.lang.StringBuffer", "<init>", ""},
        {"java.lang.Appendable", "java.lang.StringBuilder", "<init>", ""},
        {"java.io.Writer", "java.io.StringWriter", "<init>", ""},
        {"java.io.StringWriter", "java.io.StringWriter", "<init>", ""},
        {"java.io.PrintWriter", "java.io.PrintWriter", "<init>", "java.io.Writer"},
        {"java.io.Reader", "java.io.StringReader", "<init>", STRING},
        {"java.io.OutputStream", "java.io.ByteArrayOutputStream", "<init>", ""},
        {"java.io.InputStream", "java.io.ByteArrayInputStream", "<init>", "byte[]"},
        {"java.util.Properties", "java.util.Properties", "<init>", ""},
        {"java.time.Duration", "java.time.Duration", "ofSeconds", "long"},
        {"java.time.LocalDate", "java.time.LocalDate", "of", "int,int,int"},
        {"java.time.LocalTime", "java.time.LocalTime", "of", "int,int"},
        {"java.time.LocalDateTime", "java.time.LocalDateTime", "of", "int,int,int,int,int"},
        {"java.time.Instant", "java.time.Instant", "parse", "java.lang.CharSequence"},
        {"java.time.ZoneId", "java.time.ZoneId", "of", STRING},
        {"java.time.Clock", "java.time.Clock", "fixed", "java.time.Instant,java.time.ZoneId"},
        {"java.util.Date", "java.util.Date", "<init>", "long"},
        {"java.util.UUID", "java.util.UUID", "fromString", STRING},
        {"java.util.Currency", "java.util.Currency", "getInstance", STRING},
        {"java.util.regex.Pattern", "java.util.regex.Pattern", "compile", STRING},
        {"java.io.PrintStream", "java.io.PrintStream", "<init>", "java.io.OutputStream"},
        {"java.io.BufferedReader", "java.io.BufferedReader", "<init>", "java.io.Reader"},
        {"java.lang.Throwable", "java.lang.RuntimeException", "<init>", STRING},
        {"java.lang.Exception", "java.lang.RuntimeException", "<init>", STRING},
    };

    private static final List<String> WITH_CONSTANTS =
            Arrays.asList("java.math.BigDecimal", "java.math.BigInteger", "java.util.Locale");

    private final Symbols symbols;
    private final Offers offers;

    JdkMakers(Symbols symbols, Offers offers) {
        this.symbols = symbols;
        this.offers = offers;
    }

    static boolean hasSteadyConstants(String name) {
        return WITH_CONSTANTS.contains(name);
    }

    void add(DeclaredType type) {
        String name = symbols.binaryName(type.asElement());
        for (String[] row : PLAIN) {
            ExecutableElement maker = row[0].equals(name) ? find(row[1], row[2], row[3]) : null;
            if (maker != null) {
                offers.call((DeclaredType) maker.getEnclosingElement().asType(), maker);
            }
        }
        TypeMirror first = argument(symbols, type, 0);
        switch (name) {
            case "java.lang.Iterable":
            case "java.util.Collection":
            case "java.util.List":
                generic("java.util.Arrays", "asList", "java.util.List", first);
                empty("java.util.ArrayList", first);
                break;
            case "java.util.Set":
                generic("java.util.Collections", "singleton", "java.util.Set", first);
                empty("java.util.HashSet", first);
                break;
            case "java.util.Map":
                generic("java.util.Collections", "singletonMap", "java.util.Map", first, argument(symbols, type, 1));
                empty("java.util.HashMap", first, argument(symbols, type, 1));
                break;
            case "java.util.Optional":
                generic(name, "of", name, first);
                break;
            case "java.util.Queue":
            case "java.util.Deque":
                empty("java.util.ArrayDeque", first);
                break;
            case "java.util.stream.Stream":
                generic(name, "of", name, first);
                break;
            case "java.nio.charset.Charset":
                Element charsets = symbols.typeNamed("java.nio.charset.StandardCharsets");
                ElementFilter.fieldsIn(charsets.getEnclosedElements()).stream()
                        .filter(it -> it.getSimpleName().contentEquals("UTF_8"))
                        .forEach(it -> offers.read((DeclaredType) charsets.asType(), it));
                break;
            default:
                break;
        }
    }

    /** What to put in for a type argument: itself, a wildcard's bound, or else text. */
    static TypeMirror argument(Symbols symbols, DeclaredType type, int position) {
        List<? extends TypeMirror> arguments = type.getTypeArguments();
        TypeMirror argument = position < arguments.size() ? arguments.get(position) : null;
        if (argument != null && argument.getKind() == TypeKind.WILDCARD) {
            WildcardType wildcard = (WildcardType) argument;
            argument = wildcard.getExtendsBound() != null ? wildcard.getExtendsBound() : wildcard.getSuperBound();
        }
        return argument != null && argument.getKind() == TypeKind.DECLARED
                ? argument
                : symbols.typeNamed(STRING).asType();
    }

    /** A factory that takes one value for each type argument of what it gives. */
    private void generic(String owner, String name, String gives, TypeMirror... arguments) {
        ExecutableElement maker = find(owner, name, null);
        if (maker != null) {
            offers.add(
                    (DeclaredType) symbols.types.erasure(maker.getEnclosingElement().asType()),
                    maker,
                    symbols.types.getDeclaredType(symbols.typeNamed(gives), arguments),
                    maker.isVarArgs()
                            ? Collections.singletonList(symbols.types.getArrayType(arguments[0]))
                            : Arrays.asList(arguments));
        }
    }

    private void empty(String owner, TypeMirror... arguments) {
        offers.call(symbols.types.getDeclaredType(symbols.typeNamed(owner), arguments), find(owner, "<init>", ""));
    }

    /** With null for {@code parameters}, the first of that name. */
    private ExecutableElement find(String owner, String name, String parameters) {
        for (Element member : symbols.typeNamed(owner).getEnclosedElements()) {
            if (member instanceof ExecutableElement && member.getSimpleName().contentEquals(name)) {
                String taken = ((ExecutableElement) member)
                        .getParameters().stream()
                                .map(it -> symbols.text(symbols.types.erasure(it.asType())))
                                .collect(Collectors.joining(","));
                if (parameters == null || parameters.equals(taken)) {
                    return (ExecutableElement) member;
                }
            }
        }
        return null;
    }
}
