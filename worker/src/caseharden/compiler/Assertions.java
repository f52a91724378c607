package caseharden.compiler;

import com.sun.source.tree.AssertTree;
import com.sun.source.tree.MemberSelectTree;
import com.sun.source.tree.MethodInvocationTree;
import com.sun.source.tree.Tree;
import com.sun.source.util.TreeScanner;
import java.util.regex.Pattern;
import javax.lang.model.element.Element;
import javax.lang.model.element.ExecutableElement;
import javax.lang.model.type.TypeKind;

/** Tells the calls that check from the calls that act. */
final class Assertions {
    private static final Pattern LIBRARY = Pattern.compile(
            "org\\.junit\\.(Assert|Assume|rules\\.(ExpectedException|ErrorCollector)|jupiter\\.api\\.(Assertions|Assumptions))"
                    + "|junit\\.framework\\.(Assert|TestCase)|org\\.testng\\.(Assert\\w*|asserts\\..*)"
                    + "|(org\\.assertj|org\\.hamcrest|com\\.google\\.common\\.truth)\\..*");
    private static final Pattern CHECKING_HELPER =
            Pattern.compile("(assert|verify|check|compare|expect|ensure)([A-Z_].*)?");

    private final Symbols symbols;

    Assertions(Symbols symbols) {
        this.symbols = symbols;
    }

    static boolean isLibrary(String className) {
        return LIBRARY.matcher(className).matches();
    }

    /** Whether a call, or the chain that it ends, belongs to an assertion library or verifies a mock. */
    boolean isAssertion(Tree tree) {
        if (!(tree instanceof MethodInvocationTree)) {
            return false;
        }
        MethodInvocationTree call = (MethodInvocationTree) tree;
        Element method = symbols.element(call);
        if (!(method instanceof ExecutableElement)) {
            return false;
        }
        String owner = symbols.binaryName(method.getEnclosingElement());
        if (isLibrary(owner) || isVerification(call)) {
            return true;
        }
        return call.getMethodSelect() instanceof MemberSelectTree
                && isAssertion(((MemberSelectTree) call.getMethodSelect()).getExpression());
    }

    /** Whether a chain verifies a mock. Its arguments are matchers, which must not run alone. */
    boolean isVerification(MethodInvocationTree call) {
        Element method = symbols.element(call);
        if (method != null
                && symbols.binaryName(method.getEnclosingElement()).startsWith("org.mockito.")
                && method.getSimpleName().toString().matches("verify.*|should.*")) {
            return true;
        }
        if (!(call.getMethodSelect() instanceof MemberSelectTree)) {
            return false;
        }
        Tree receiver = ((MemberSelectTree) call.getMethodSelect()).getExpression();
        return receiver instanceof MethodInvocationTree && isVerification((MethodInvocationTree) receiver);
    }

    /** Whether a method whose source we cannot see is named as the suite's own assertion helpers are. */
    boolean isCheckingHelper(ExecutableElement method) {
        return method.getReturnType().getKind() == TypeKind.VOID
                && CHECKING_HELPER.matcher(method.getSimpleName()).matches()
                && symbols.isTestCode(method.getEnclosingElement());
    }

    boolean occurIn(Tree tree) {
        return Boolean.TRUE.equals(
                new TreeScanner<Boolean, Void>() {
                    @Override
                    public Boolean visitMethodInvocation(MethodInvocationTree call, Void unused) {
                        Element method = symbols.element(call);
                        if (isAssertion(call)
                                || method instanceof ExecutableElement
                                        && isCheckingHelper((ExecutableElement) method)) {
                            return true;
                        }
                        return super.visitMethodInvocation(call, unused);
                    }

                    @Override
                    public Boolean visitAssert(AssertTree statement, Void unused) {
                        return true;
                    }

                    @Override
                    public Boolean reduce(Boolean one, Boolean other) {
                        return Boolean.TRUE.equals(one) || Boolean.TRUE.equals(other);
                    }
                }.scan(tree, null));
    }
}
