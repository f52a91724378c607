package caseharden.compiler;

import static caseharden.protocol.JsonObjects.object;
import static java.util.Collections.emptyList;

import com.sun.source.tree.ClassTree;
import com.sun.source.tree.MethodTree;
import com.sun.source.tree.Tree;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import javax.lang.model.element.Element;
import javax.lang.model.element.ExecutableElement;
import javax.lang.model.element.Modifier;
import javax.lang.model.element.TypeElement;
import javax.lang.model.element.VariableElement;
import javax.lang.model.type.DeclaredType;
import javax.lang.model.type.TypeKind;
import javax.lang.model.util.ElementFilter;

/** A class that declares or inherits tests: its sketches, its fixtures, and the constants that its tests can use. */
final class Host {
    private static final int MOST_CONSTANTS_OF_A_TYPE = 24;

    final ClassTree tree;
    final List<MethodTree> tests = new ArrayList<>();
    final Verbatims verbatims;
    final Drivers drivers;
    private final Symbols symbols;
    private final TypeElement type;
    /** Its first test, own or inherited, which stands for the class. */
    private final TestMethod first;

    private final List<Object> sketches = new ArrayList<>();
    private final List<Map<String, Object>> constants;
    private final Map<String, Object> description;

    private Host(Symbols symbols, ClassTree tree, TestMethod first, Map<Element, MethodTree> methods) {
        this.symbols = symbols;
        this.tree = tree;
        this.type = (TypeElement) symbols.element(tree);
        this.first = first;
        this.drivers = new Drivers(symbols, type);
        this.verbatims = new Verbatims(symbols, type);
        Set<String> usedTypes = new LinkedHashSet<>();
        for (Tree member : tree.getMembers()) {
            Element element = member instanceof MethodTree ? symbols.element(member) : null;
            TestMethod test =
                    methods.containsKey(element) ? TestMethod.of(symbols, type, (ExecutableElement) element) : null;
            if (test != null) {
                tests.add((MethodTree) member);
                sketch(test, methods, usedTypes);
            }
        }
        this.constants = constants(usedTypes);
        this.description = describe();
    }

    /** Null for a class without tests. */
    static Host of(Symbols symbols, ClassTree tree, Map<Element, MethodTree> methods) {
        TypeElement type = (TypeElement) symbols.element(tree);
        if (tree.getKind() != Tree.Kind.CLASS && tree.getKind() != Tree.Kind.INTERFACE) {
            return null;
        }
        List<Element> members = new ArrayList<>(type.getEnclosedElements());
        members.addAll(symbols.elements.getAllMembers(type));
        for (ExecutableElement method : ElementFilter.methodsIn(members)) {
            TestMethod test = TestMethod.of(symbols, type, method);
            if (test != null) {
                return new Host(symbols, tree, test, methods);
            }
        }
        return null;
    }

    private void sketch(TestMethod test, Map<Element, MethodTree> methods, Set<String> usedTypes) {
        MethodTree declaration = methods.get(test.element);
        List<Statements> scripts = new ArrayList<>();
        for (Consumer<Statements> row : Rows.of(symbols, test.element, methods)) {
            Statements statements = new Statements(symbols, verbatims, type, methods);
            statements.steps.attempt(() -> row.accept(statements));
            scripts.add(statements);
        }
        Map<String, Object> setting = drivers.setting(test, declaration, scripts);
        boolean expects = test.expectsException(declaration);
        for (Statements statements : scripts) {
            statements.steps.guarded = expects;
            statements.translate(declaration.getBody());
            for (Map<String, Object> step : statements.steps.all) {
                if (((Map<?, ?>) step.get("op")).get("kind").equals("read")) {
                    usedTypes.add((String) step.get("type"));
                }
            }
            String name = test.element.getSimpleName().toString();
            sketches.add(object("test", name, "setting", setting, "steps", statements.steps.all));
        }
    }

    /** Reads of the constants that the class declares, and of those that the types of its constants offer. */
    private List<Map<String, Object>> constants(Set<String> usedTypes) {
        Steps steps = new Steps(symbols);
        Expressions expressions = new Expressions(symbols, verbatims, type, steps);
        for (VariableElement field : ElementFilter.fieldsIn(symbols.elements.getAllMembers(type))) {
            if (isConstant(field) && symbols.isTestCode(field.getEnclosingElement())) {
                steps.attempt(() -> expressions.read(field, field.asType(), emptyList(), "none"));
            }
        }
        for (String used : usedTypes) {
            TypeElement owner = symbols.elements.getTypeElement(used.replace('$', '.'));
            if (owner != null) {
                ElementFilter.fieldsIn(owner.getEnclosedElements()).stream()
                        .filter(field -> isConstant(field) && Symbols.has(field, Modifier.PUBLIC))
                        .filter(field -> symbols.types.isSameType(field.asType(), owner.asType())
                                && !symbols.elements.isDeprecated(field))
                        .limit(MOST_CONSTANTS_OF_A_TYPE)
                        .forEach(field -> steps.attempt(
                                () -> expressions.read(field, field.asType(), emptyList(), object("class", used))));
            }
        }
        return steps.all;
    }

    private static boolean isConstant(VariableElement field) {
        return Symbols.has(field, Modifier.STATIC) && Symbols.has(field, Modifier.FINAL);
    }

    /** The instance fields that a test can name, each with the class that has it: this one, or one around it. */
    private Map<VariableElement, TypeElement> instanceFields() {
        Map<VariableElement, TypeElement> fields = new LinkedHashMap<>();
        Set<String> names = new HashSet<>();
        for (Element holder = type; holder instanceof TypeElement; holder = holder.getEnclosingElement()) {
            for (VariableElement field : ElementFilter.fieldsIn(symbols.elements.getAllMembers((TypeElement) holder))) {
                if (names.add(field.getSimpleName().toString()) && !Symbols.has(field, Modifier.STATIC)) {
                    fields.put(field, (TypeElement) holder);
                }
            }
            if (Symbols.has(holder, Modifier.STATIC)) {
                break;
            }
        }
        return fields;
    }

    /** Those that the test's own code declares, rules and extensions apart. */
    private List<Object> fixtures() {
        List<Object> fixtures = new ArrayList<>();
        instanceFields().forEach((field, holder) -> {
            boolean machinery = field.getAnnotationMirrors().stream()
                    .anyMatch(annotation ->
                            annotation.getAnnotationType().toString().startsWith("org.junit."));
            if (!machinery
                    && symbols.isTestCode(field.getEnclosingElement())
                    && field.asType().getKind() == TypeKind.DECLARED) {
                String fieldType = symbols.text(symbols.types.asMemberOf((DeclaredType) holder.asType(), field));
                fixtures.add(object("member", symbols.member(field), "type", fieldType, "is_mock", isMock(field)));
            }
        });
        return fixtures;
    }

    private boolean isMock(VariableElement field) {
        String assignment = "\\b" + Pattern.quote(field.getSimpleName().toString()) + "\\s*=\\s*(Mockito\\.)?mock\\(";
        return Symbols.annotation(field, "org.mockito.Mock") != null
                || Pattern.compile(assignment).matcher(symbols.source).find();
    }

    /** The field that holds a folder which the framework makes for each test, or null. */
    private Object tempFolder() {
        return instanceFields().keySet().stream()
                .filter(field -> Symbols.annotation(field, "org.junit.jupiter.api.io.TempDir") != null
                        || field.asType().toString().equals("org.junit.rules.TemporaryFolder"))
                .map(field -> object("member", symbols.member(field), "type", symbols.text(field.asType())))
                .findFirst()
                .orElse(null);
    }

    /** The name of its {@code ExpectedException}, or null. */
    private String exceptionRule() {
        return instanceFields().keySet().stream()
                .filter(field -> field.asType().toString().equals(TestMethod.EXCEPTION_RULE))
                .map(field -> field.getSimpleName().toString())
                .findFirst()
                .orElse(null);
    }

    /** Jupiter always has it, so this is about the class's other framework. */
    private boolean hasAssertThrows() {
        boolean isTestng = first.framework == TestMethod.Framework.TESTNG;
        TypeElement library = symbols.elements.getTypeElement(isTestng ? "org.testng.Assert" : "org.junit.Assert");
        return library != null
                && library.getEnclosedElements().stream()
                        .anyMatch(member -> member.getSimpleName().contentEquals("assertThrows"));
    }

    Map<String, Object> toJson() {
        description.put("verbatims", new ArrayList<>(verbatims.methods.values()));
        return description;
    }

    private Map<String, Object> describe() {
        return object(
                "class", symbols.binaryName(type),
                "framework", first.framework.toJson(),
                "driver", drivers.plain(first),
                "has_assert_throws", hasAssertThrows(),
                "exception_rule", exceptionRule(),
                "temp_folder", tempFolder(),
                "habits", Habits.of(symbols, tree),
                "fixtures", fixtures(),
                "constants", constants,
                "sketches", sketches);
    }
}
