package caseharden.compiler;

import static java.util.Collections.singletonList;

import javax.lang.model.element.Element;
import javax.lang.model.element.ExecutableElement;
import javax.lang.model.element.TypeElement;
import javax.lang.model.type.TypeKind;
import javax.lang.model.type.TypeMirror;
import javax.lang.model.util.ElementFilter;

/** Reads a request through Spring's MockMvc as a call whose result is the response, without what is expected of it. */
final class MockMvc {
    private static final String ACTIONS = "org.springframework.test.web.servlet.ResultActions";

    private MockMvc() {}

    /** Whether a method only checks or prints, and returns its receiver. */
    static boolean isExpectation(Symbols symbols, Element method) {
        return method.getSimpleName().toString().matches("andExpect|andExpectAll|andDo")
                && symbols.binaryName(method.getEnclosingElement()).equals(ACTIONS);
    }

    /** If a statement's value is a performed request, adds the steps that lead to what a test can observe of it. */
    static void followToResponse(Symbols symbols, Expressions expressions, TypeMirror statement, int value) {
        if (statement.getKind() != TypeKind.DECLARED || !statement.toString().equals(ACTIONS)) {
            return;
        }
        TypeMirror type = statement;
        int step = value;
        for (String name : new String[] {"andReturn", "getResponse"}) {
            TypeElement owner = (TypeElement) symbols.types.asElement(type);
            ExecutableElement method = ElementFilter.methodsIn(owner.getEnclosedElements()).stream()
                    .filter(it -> it.getSimpleName().contentEquals(name))
                    .findFirst()
                    .orElseThrow(Unmodelled::new);
            type = method.getReturnType();
            step = expressions.invoke(method, type, singletonList(step), "none");
        }
    }
}
