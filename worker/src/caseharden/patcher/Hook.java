package caseharden.patcher;

import java.lang.reflect.Method;

/**
 * A call from a method of the JDK to a check of the guard.
 *
 * <p>The check's result says what follows. After none, the method goes on. After false, it returns
 * false or nothing. After a text that is not null, it returns that text.
 */
final class Hook {
    /** Its internal name. */
    final String owner;
    /** The name, and as much of the descriptor as tells the wanted overloads from the others. */
    final String method;

    final Method check;
    /** Each is "this", a parameter's position, the name of a field, or at the end "result". */
    final String[] operands;

    /** Whether the check comes when the method returns, and not when it starts. */
    boolean isAtEnd;
    /** Whether only some systems or releases have the method, which then overrides another that is guarded. */
    boolean isOptional;

    private int firstRelease;
    private int lastRelease = Integer.MAX_VALUE;

    Hook(String owner, String method, Method check, String[] operands) {
        this.owner = owner;
        this.method = method;
        this.check = check;
        this.operands = operands;
    }

    Hook atEnd() {
        isAtEnd = true;
        return this;
    }

    Hook optional() {
        isOptional = true;
        return this;
    }

    Hook since(int release) {
        firstRelease = release;
        return this;
    }

    Hook until(int release) {
        lastRelease = release;
        return this;
    }

    boolean isFor(int release) {
        return firstRelease <= release && release <= lastRelease;
    }

    @Override
    public String toString() {
        return owner.replace('/', '.') + "." + method.substring(0, method.indexOf('('));
    }
}
