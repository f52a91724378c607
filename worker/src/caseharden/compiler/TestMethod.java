package caseharden.compiler;

import static caseharden.protocol.JsonObjects.object;

import com.sun.source.tree.AnnotationTree;
import com.sun.source.tree.MethodInvocationTree;
import com.sun.source.tree.MethodTree;
import com.sun.source.util.TreeScanner;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;
import javax.lang.model.element.AnnotationMirror;
import javax.lang.model.element.Element;
import javax.lang.model.element.ElementKind;
import javax.lang.model.element.ExecutableElement;
import javax.lang.model.element.Modifier;
import javax.lang.model.element.TypeElement;
import javax.lang.model.element.VariableElement;
import javax.lang.model.type.TypeKind;
import javax.lang.model.type.TypeMirror;

/** What the declaration of one test says about how it runs. A test that is made from it runs in the same way. */
final class TestMethod {
    enum Framework {
        JUNIT3(null),
        JUNIT4("org.junit.Test"),
        JUPITER("org.junit.jupiter.api.Test"),
        TESTNG("org.testng.annotations.Test");

        final String annotation;

        Framework(String annotation) {
            this.annotation = annotation;
        }

        String toJson() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    static final String EXCEPTION_RULE = "org.junit.rules.ExpectedException";

    private static final String PARAMETERIZED = "org.junit.jupiter.params.ParameterizedTest";
    private static final String REPEATED = "org.junit.jupiter.api.RepeatedTest";
    private static final String BRINGS_NO_EXTENSION = "java\\..*|org\\.junit\\.jupiter\\.(api\\.\\w+|params\\..*)";
    private static final String SPRING_SET_UP = "(jakarta|javax|org\\.springframework)\\.transaction\\..*"
            + "|org\\.springframework\\.(security\\.test\\..*|test\\.context\\.jdbc\\..*"
            + "|test\\.annotation\\.(Commit|Rollback|DirtiesContext))";

    final ExecutableElement element;
    final Framework framework;
    private final Symbols symbols;

    private TestMethod(Symbols symbols, ExecutableElement element, Framework framework) {
        this.symbols = symbols;
        this.element = element;
        this.framework = framework;
    }

    /** Null for a method that is no test of this class. */
    static TestMethod of(Symbols symbols, TypeElement type, ExecutableElement method) {
        Framework framework = frameworkOf(symbols, type, method);
        return framework == null ? null : new TestMethod(symbols, method, framework);
    }

    private static Framework frameworkOf(Symbols symbols, TypeElement type, ExecutableElement method) {
        if (Symbols.annotation(method, PARAMETERIZED) != null || Symbols.annotation(method, REPEATED) != null) {
            return Framework.JUPITER;
        }
        for (Framework framework : Framework.values()) {
            if (framework.annotation != null && Symbols.annotation(method, framework.annotation) != null) {
                return framework;
            }
        }
        if (method.getKind() != ElementKind.METHOD
                || !Symbols.has(method, Modifier.PUBLIC)
                || method.getReturnType().getKind() != TypeKind.VOID) {
            return null;
        }
        boolean isSetUp = method.getAnnotationMirrors().stream()
                .anyMatch(annotation -> nameOf(annotation).startsWith("org.testng."));
        if (!isSetUp && marksAllAsTests(symbols, (TypeElement) method.getEnclosingElement())) {
            return Framework.TESTNG;
        }
        boolean named = method.getSimpleName().toString().startsWith("test")
                && method.getParameters().isEmpty();
        return named && symbols.isSubtype(type.asType(), "junit.framework.TestCase") ? Framework.JUNIT3 : null;
    }

    private static boolean marksAllAsTests(Symbols symbols, TypeElement type) {
        return type != null
                && (Symbols.annotation(type, Framework.TESTNG.annotation) != null
                        || marksAllAsTests(symbols, (TypeElement) symbols.types.asElement(type.getSuperclass())));
    }

    private static String nameOf(AnnotationMirror annotation) {
        return annotation.getAnnotationType().toString();
    }

    /** Whether its annotation names an exception that it must throw. */
    boolean expectsByAnnotation() {
        return !Attributes.of(element, Framework.JUNIT4.annotation, "expected").isEmpty()
                || !Attributes.of(element, Framework.TESTNG.annotation, "expectedExceptions")
                        .isEmpty();
    }

    /** Whether it is prepared for any of its statements to throw. */
    boolean expectsException(MethodTree tree) {
        boolean[] byRule = {false};
        new TreeScanner<Void, Void>() {
            @Override
            public Void visitMethodInvocation(MethodInvocationTree call, Void unused) {
                Element method = symbols.element(call);
                byRule[0] |= method != null
                        && symbols.binaryName(method.getEnclosingElement()).equals(EXCEPTION_RULE);
                return super.visitMethodInvocation(call, unused);
            }
        }.scan(tree.getBody(), null);
        return byRule[0] || expectsByAnnotation();
    }

    /** Its own groups, tags or, by their binary names, categories. A build may run only tests that have them. */
    List<String> tags() {
        List<Object> tags = new ArrayList<>(Attributes.of(element, Framework.TESTNG.annotation, "groups"));
        tags.addAll(Attributes.of(element, "org.junit.jupiter.api.Tag", "value"));
        for (Object repeated : Attributes.of(element, "org.junit.jupiter.api.Tags", "value")) {
            tags.addAll(Attributes.of((AnnotationMirror) repeated, "value"));
        }
        for (Object category : Attributes.of(element, "org.junit.experimental.categories.Category", "value")) {
            tags.add(symbols.text((TypeMirror) category));
        }
        return tags.stream().map(String::valueOf).collect(Collectors.toList());
    }

    /** The annotations that set up its transaction, its user or its data: the class of each, and the source after it. */
    List<String[]> carriedOver(MethodTree tree) {
        List<String[]> carried = new ArrayList<>();
        for (AnnotationTree annotation : tree.getModifiers().getAnnotations()) {
            Element type = symbols.element(annotation.getAnnotationType());
            int afterName = symbols.end(annotation.getAnnotationType());
            if (type instanceof TypeElement && afterName >= 0 && setsUpSpring(type)) {
                String arguments = symbols.source.substring(afterName, symbols.end(annotation));
                carried.add(new String[] {symbols.binaryName(type), arguments.replaceAll("\\s*\\R\\s*", " ")});
            }
        }
        return carried;
    }

    private static boolean isCarriedOver(AnnotationMirror annotation) {
        return setsUpSpring(annotation.getAnnotationType().asElement());
    }

    /** A project's own annotation counts if it is made of such ones. */
    private static boolean setsUpSpring(Element annotation) {
        return annotation.toString().matches(SPRING_SET_UP)
                || annotation.getAnnotationMirrors().stream().anyMatch(it -> nameOf(it).matches(SPRING_SET_UP));
    }

    /** The parameters that an extension of Jupiter fills, but for those that describe the test itself. */
    List<VariableElement> injected() {
        boolean hasRows = Symbols.annotation(element, PARAMETERIZED) != null;
        List<VariableElement> injected = new ArrayList<>();
        // An extension of this test alone may be what fills them, and no other test would have it.
        if (!element.getAnnotationMirrors().stream().allMatch(it -> nameOf(it).matches(BRINGS_NO_EXTENSION) || isCarriedOver(it))) {
            return injected;
        }
        for (VariableElement parameter : element.getParameters()) {
            boolean isMarked = parameter.getAnnotationMirrors().stream()
                    .anyMatch(annotation -> nameOf(annotation).matches(".*\\.(TempDir|Mock|Captor|Autowired)"));
            if (framework == Framework.JUPITER
                    && (isMarked || !hasRows)
                    && !parameter.asType().toString().startsWith("org.junit.")) {
                injected.add(parameter);
            }
        }
        return injected;
    }

    /** The annotation of a test that runs in the same set-up. TestNG chooses set-up by groups. */
    String annotationOfDriver() {
        if (framework == Framework.JUNIT3) {
            return "";
        }
        String groups =
                tags().stream().map(symbols.elements::getConstantExpression).collect(Collectors.joining(", "));
        return "@" + framework.annotation + (framework == Framework.TESTNG ? "(groups = {" + groups + "}) " : " ");
    }

    Map<String, Object> toJson() {
        boolean isBare = framework == Framework.JUNIT3
                || framework == Framework.TESTNG && Symbols.annotation(element, framework.annotation) == null;
        return object("framework", framework.toJson(), "is_bare", isBare, "tags", new ArrayList<Object>(tags()));
    }
}
