package caseharden.compiler;

/** Thrown for code that a sketch cannot hold. The statement around it is left out, with all that needs its value. */
final class Unmodelled extends RuntimeException {
    private static final long serialVersionUID = 1L;

    Unmodelled() {
        super(null, null, false, false);
    }
}
