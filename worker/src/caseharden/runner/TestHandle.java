package caseharden.runner;

/** A test method that {@link Bench#run} can run again and again, until the next variant is loaded. */
public final class TestHandle {
    final Realm realm;
    /** Null where the test needs its framework. */
    final PlainTest plain;

    final Selection selection;

    TestHandle(Realm realm, String className, String methodName) {
        this.realm = realm;
        plain = realm.plainTestWithoutRows(className, methodName);
        selection = new Selection(className);
        selection.method = methodName;
        selection.firstRowOnly = true;
    }

    /** Whether it runs without its framework, and so costs little more than its own code. */
    public boolean isPlain() {
        return plain != null;
    }
}
