package caseharden.compiler;

import static caseharden.protocol.JsonObjects.object;

import com.sun.source.tree.MethodTree;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.lang.model.element.Element;
import javax.lang.model.element.ElementKind;
import javax.lang.model.element.ExecutableElement;
import javax.lang.model.element.Modifier;
import javax.lang.model.element.TypeElement;
import javax.lang.model.element.VariableElement;
import javax.lang.model.type.TypeMirror;
import javax.lang.model.util.ElementFilter;

/** The rows of a parameterised test that stand in its source. Each gives the parameters their values as steps. */
final class Rows {
    private static final int MOST = 32;
    private static final Pattern PARSED_BY_CALL = Pattern.compile("java\\.(math\\.Big|time\\.)\\w+");
    private static final String PROVIDERS = "org.junit.jupiter.params.provider.";

    private final Symbols symbols;
    private final ExecutableElement test;
    private final List<? extends VariableElement> parameters;
    private final List<Consumer<Statements>> rows = new ArrayList<>();

    private Rows(Symbols symbols, ExecutableElement test) {
        this.symbols = symbols;
        this.test = test;
        this.parameters = test.getParameters();
    }

    /** At least one row; where none can be read, it leaves the parameters without values. */
    static List<Consumer<Statements>> of(Symbols symbols, ExecutableElement test, Map<Element, MethodTree> methods) {
        Rows reader = new Rows(symbols, test);
        if (!reader.parameters.isEmpty()) {
            reader.readValues();
            reader.readEnum();
            reader.readCsv();
        }
        reader.rows.addAll(ProvidedRows.of(symbols, test, methods));
        List<Consumer<Statements>> rows = reader.rows;
        if (rows.isEmpty()) {
            return Collections.singletonList(statements -> {});
        }
        List<Consumer<Statements>> spread = new ArrayList<>();
        int count = Math.min(rows.size(), MOST);
        for (int i = 0; i < count; i++) {
            spread.add(rows.get(i * rows.size() / count));
        }
        return spread;
    }

    private List<Object> attribute(String annotation, String name) {
        return Attributes.of(test, PROVIDERS + annotation, name);
    }

    private boolean has(String annotation) {
        return Symbols.annotation(test, PROVIDERS + annotation) != null;
    }

    private void readValues() {
        for (Object value : attribute("ValueSource", null)) {
            addTexts(Collections.singletonList(value.toString()));
        }
        boolean both = has("NullAndEmptySource");
        if (both || has("NullSource")) {
            addTexts(Collections.singletonList(null));
        }
        if (both || has("EmptySource")) {
            addTexts(Collections.singletonList(""));
        }
    }

    private void readEnum() {
        Element type = symbols.types.asElement(parameters.get(0).asType());
        if (type != null && has("EnumSource")) {
            // Constants that the test leaves out make sketches as good as any other.
            type.getEnclosedElements().stream()
                    .filter(member -> member.getKind() == ElementKind.ENUM_CONSTANT)
                    .forEach(constant -> addTexts(
                            Collections.singletonList(constant.getSimpleName().toString())));
        }
    }

    private void readCsv() {
        List<Object> delimiters = attribute("CsvSource", "delimiter");
        String delimiter =
                Pattern.quote(delimiters.isEmpty() ? "," : delimiters.get(0).toString());
        Pattern cell = Pattern.compile("\\G\\s*(?:'((?:[^']|'')*+)'|(.*?))\\s*(" + delimiter + "|$)");
        List<Object> lines = attribute("CsvSource", "value");
        for (Object block : attribute("CsvSource", "textBlock")) {
            Collections.addAll(lines, (Object[]) block.toString().split("\\R"));
        }
        for (Object line : lines) {
            List<String> texts = new ArrayList<>();
            Matcher match = cell.matcher(line.toString());
            while (texts.size() < parameters.size() && match.find()) {
                texts.add(
                        match.group(1) != null
                                ? match.group(1).replace("''", "'")
                                : match.group(2).isEmpty() ? null : match.group(2));
            }
            addTexts(texts);
        }
    }

    private void addTexts(List<String> texts) {
        rows.add(statements -> {
            for (int i = 0; i < texts.size(); i++) {
                VariableElement parameter = parameters.get(i);
                String text = texts.get(i);
                statements.steps.attempt(
                        () -> statements.bind(parameter, converted(text, parameter.asType(), statements)));
            }
        });
    }

    /** A step for what Jupiter makes of a text: a literal, an enum constant, or a call that parses it. */
    private int converted(String text, TypeMirror type, Statements statements) {
        Expressions expressions = statements.expressions;
        TypeElement owner = (TypeElement) symbols.types.asElement(type);
        if (text == null || owner == null || symbols.isSubtype(type, "java.lang.String")) {
            return expressions.literal(parsed(text, type), type);
        }
        Object qualifier = object("class", symbols.text(type));
        if (owner.getKind() == ElementKind.ENUM) {
            VariableElement constant = ElementFilter.fieldsIn(owner.getEnclosedElements()).stream()
                    .filter(field -> field.getSimpleName().contentEquals(text))
                    .findFirst()
                    .orElseThrow(Unmodelled::new);
            return expressions.read(constant, type, Collections.emptyList(), qualifier);
        }
        if (!PARSED_BY_CALL.matcher(owner.getQualifiedName()).matches()) {
            TypeMirror primitive = symbols.types.unboxedType(type);
            return expressions.literal(parsed(text, primitive), primitive);
        }
        TypeMirror string = symbols.elements.getTypeElement("java.lang.String").asType();
        Element parser = owner.getEnclosedElements().stream()
                .filter(member -> member.getSimpleName().toString().matches("<init>|parse")
                        && Symbols.has(member, Modifier.PUBLIC))
                .filter(member -> {
                    List<? extends VariableElement> taken = ((ExecutableElement) member).getParameters();
                    return taken.size() == 1
                            && symbols.types.isAssignable(string, taken.get(0).asType());
                })
                .findFirst()
                .orElseThrow(Unmodelled::new);
        List<Integer> inputs = Collections.singletonList(expressions.literal(text, string));
        return parser.getKind() == ElementKind.CONSTRUCTOR
                ? statements.steps.add("new", type, inputs, "member", symbols.member(parser), "diamond", false)
                : expressions.invoke(parser, type, inputs, qualifier);
    }

    private Object parsed(String text, TypeMirror type) {
        if (symbols.isSubtype(type, "java.lang.String")
                || text == null && !type.getKind().isPrimitive()) {
            return text;
        }
        if (text == null || text.isEmpty()) {
            throw new Unmodelled();
        }
        try {
            switch (type.getKind()) {
                case BOOLEAN:
                    return Boolean.valueOf(text);
                case CHAR:
                    return text.charAt(0);
                case FLOAT:
                case DOUBLE:
                    return Constants.as(Double.valueOf(text), type);
                case BYTE:
                case SHORT:
                case INT:
                case LONG:
                    return Constants.as(Long.decode(text), type);
                default:
                    throw new Unmodelled();
            }
        } catch (NumberFormatException e) {
            throw new Unmodelled();
        }
    }
}
