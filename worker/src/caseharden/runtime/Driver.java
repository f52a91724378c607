package caseharden.runtime;

import java.util.function.Consumer;

/** The body of the one test that is added to a copy of a host: it runs a sketch inside the host's own set-up. */
public final class Driver {
    private static volatile Consumer<Object> sketch;

    private Driver() {}

    public static void set(Consumer<Object> next) {
        sketch = next;
    }

    public static void run(Object host) {
        sketch.accept(host);
    }
}
