package caseharden.compiler;

import static caseharden.protocol.JsonObjects.object;

import caseharden.protocol.Server;
import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;

/**
 * The worker that keeps a project's own Kotlin compiler warm. That is on its classpath, in whichever
 * version, so it is called by reflection and through nothing but its command line.
 */
public final class Kotlinc implements InvocationHandler {
    private static final String CLI = "org.jetbrains.kotlin.cli.";

    private final List<Object> messages = new ArrayList<>();

    private Kotlinc() {}

    public static void main(String[] arguments) throws Exception {
        // Otherwise it reads the index of every jar again for each request.
        System.setProperty("kotlin.environment.keepalive", "true");
        Server.Handler compile = request -> new Kotlinc().compile(request);
        Server.serve(Collections.singletonMap("compile", compile));
    }

    private Object compile(Map<String, Object> request) throws ReflectiveOperationException {
        String[] arguments = ((List<?>) request.get("arguments")).toArray(new String[0]);
        Class<?> compiler = Class.forName(CLI + "jvm.K2JVMCompiler");
        Class<?> renderer = Class.forName(CLI + "common.messages.MessageRenderer");
        Object listener = Proxy.newProxyInstance(renderer.getClassLoader(), new Class<?>[] {renderer}, this);
        PrintStream unread = new PrintStream(new ByteArrayOutputStream());
        Object exit = compiler.getMethod("exec", PrintStream.class, renderer, String[].class)
                .invoke(compiler.getConstructor().newInstance(), unread, listener, arguments);
        return object("exit", exit.toString(), "messages", messages);
    }

    /** Takes note of each message that the compiler wants rendered. */
    @Override
    public Object invoke(Object proxy, Method method, Object[] arguments) throws ReflectiveOperationException {
        if (method.getName().equals("render")) {
            Class<?> location = method.getParameterTypes()[2];
            Object at = arguments[2];
            Object path = at == null ? null : location.getMethod("getPath").invoke(at);
            long line = at == null ? 0 : (Integer) location.getMethod("getLine").invoke(at);
            String severity = ((Enum<?>) arguments[0]).name();
            messages.add(object("severity", severity, "text", arguments[1], "path", path, "line", Math.max(line, 0)));
        }
        return "";
    }
}
