package caseharden.sketch;

import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;

/** What the project's Mockito knows about an object. It is asked by reflection, since we do not share its loader. */
final class Mocks {
    /** One call that a mock received. Those that only stubbed it are not among them. */
    static final class Call {
        final Method method;
        final Object[] arguments;

        Call(Method method, Object[] arguments) {
            this.method = method;
            this.arguments = arguments;
        }
    }

    /** Older versions cannot say that a mock was left alone. */
    final boolean hasVerifyNoInteractions;

    private final Method details;
    private final Method isMock;
    private final Method isSpy;
    private final Method invocations;
    private final Method methodOf;
    private final Method argumentsOf;

    Mocks(Members members) throws ReflectiveOperationException {
        details = (Method) members.member("org.mockito.Mockito#mockingDetails(java.lang.Object)");
        isMock = (Method) members.member("org.mockito.MockingDetails#isMock()");
        isSpy = (Method) members.member("org.mockito.MockingDetails#isSpy()");
        invocations = (Method) members.member("org.mockito.MockingDetails#getInvocations()");
        methodOf = (Method) members.member("org.mockito.invocation.InvocationOnMock#getMethod()");
        argumentsOf = (Method) members.member("org.mockito.invocation.InvocationOnMock#getArguments()");
        hasVerifyNoInteractions = Arrays.stream(details.getDeclaringClass().getMethods())
                .anyMatch(method -> method.getName().equals("verifyNoInteractions"));
    }

    boolean isMock(Object value) {
        try {
            return !Observers.isJdk(value.getClass()) && (Boolean) isMock.invoke(details.invoke(null, value));
        } catch (ReflectiveOperationException e) {
            return true;
        }
    }

    /** A spy also records the calls that it makes on itself, which are no business of a test. */
    boolean isVerifiable(Object value) throws ReflectiveOperationException {
        return value != null && isMock(value) && !(Boolean) isSpy.invoke(details.invoke(null, value));
    }

    List<Call> callsOn(Object mock) throws ReflectiveOperationException {
        List<Call> calls = new ArrayList<>();
        for (Object invocation : (Collection<?>) invocations.invoke(details.invoke(null, mock))) {
            calls.add(new Call((Method) methodOf.invoke(invocation), (Object[]) argumentsOf.invoke(invocation)));
        }
        return calls;
    }
}
