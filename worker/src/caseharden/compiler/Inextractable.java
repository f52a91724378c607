package caseharden.compiler;

/** Why some statements cannot become a method, as a clause for the user. */
final class Inextractable extends Exception {
    private static final long serialVersionUID = 1L;

    Inextractable(String reason) {
        super(reason, null, false, false);
    }
}
