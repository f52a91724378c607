package caseharden.compiler;

import com.sun.source.tree.MemberSelectTree;
import com.sun.source.tree.MethodInvocationTree;
import com.sun.source.tree.MethodTree;
import com.sun.source.tree.Tree;
import com.sun.source.util.TreeScanner;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;
import javax.lang.model.element.Element;
import javax.lang.model.element.ExecutableElement;
import javax.lang.model.element.Modifier;
import javax.lang.model.element.TypeElement;

/**
 * Counts the ways in which a class asserts, expects exceptions and uses mocks. A key is a declaring class, "#" and a
 * method, after a "." if the call names its class. The key of an annotation that expects an exception ends in
 * "#expected".
 */
final class Habits extends TreeScanner<Void, Void> {
    private static final Pattern ASSERTION =
            Pattern.compile(".*#(assert\\w*|expectThrows)|.*\\.BDDAssertions#then\\w*");
    private static final Pattern OTHER_STATIC = Pattern.compile(
            ".*#fail|org\\.hamcrest\\.\\w*Matchers#.*|org\\.mockito\\.(Mockito|BDDMockito|ArgumentMatchers)#.*");
    private static final Pattern ON_AN_OBJECT = Pattern.compile(
            "org\\.assertj\\..*(#isEqualByComparingTo|\\.WithAssertions#assert\\w*)|.*\\.ExpectedException#expect");

    private final Symbols symbols;
    private final Map<String, Object> counts = new TreeMap<>();

    private Habits(Symbols symbols) {
        this.symbols = symbols;
    }

    /** A class that asserts nothing follows the rest of its file. */
    static Map<String, Object> of(Symbols symbols, Tree type) {
        Habits habits = new Habits(symbols);
        habits.scan(type, null);
        boolean asserts = habits.counts.keySet().stream()
                .anyMatch(key -> ASSERTION.matcher(key).matches());
        return asserts || type == symbols.unit ? habits.counts : of(symbols, symbols.unit);
    }

    @Override
    public Void visitMethod(MethodTree tree, Void unused) {
        Element method = symbols.element(tree);
        if (method instanceof ExecutableElement && method.getEnclosingElement() instanceof TypeElement) {
            TestMethod test =
                    TestMethod.of(symbols, (TypeElement) method.getEnclosingElement(), (ExecutableElement) method);
            if (test != null && test.expectsByAnnotation()) {
                count(test.framework.annotation + "#expected");
            }
        }
        return super.visitMethod(tree, unused);
    }

    @Override
    public Void visitMethodInvocation(MethodInvocationTree call, Void unused) {
        Element method = symbols.element(call);
        if (method != null) {
            String owner = symbols.binaryName(method.getEnclosingElement());
            String key = owner + "#" + method.getSimpleName();
            if (!Symbols.has(method, Modifier.STATIC)) {
                if (ON_AN_OBJECT.matcher(key).matches()) {
                    count(key);
                }
            } else if ((Assertions.isLibrary(owner) || owner.startsWith("org.mockito."))
                    && (ASSERTION.matcher(key).matches()
                            || OTHER_STATIC.matcher(key).matches())) {
                count((call.getMethodSelect() instanceof MemberSelectTree ? "." : "") + key);
            }
        }
        return super.visitMethodInvocation(call, unused);
    }

    private void count(String key) {
        counts.merge(key, 1L, (a, b) -> (Long) a + (Long) b);
    }
}
