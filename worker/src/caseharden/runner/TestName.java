package caseharden.runner;

/** Names one test, or one row of a parameterised test. */
public final class TestName {
    /** The framework: {@code junit3}, {@code junit4}, {@code jupiter}, {@code testng} or {@code other}. */
    public final String framework;
    /** Unique under the class that was run, and the same in every run. */
    public final String id;

    public final String className;
    public final String method;
    /** What the framework shows, which for a row may hold its arguments. */
    public final String display;

    public TestName(String framework, String id, String className, String method, String display) {
        this.framework = framework;
        this.id = id;
        this.className = className;
        this.method = method;
        this.display = display;
    }

    /** The number, from 1, with which the id of a Jupiter parameter row ends. */
    int row() {
        return Integer.parseInt(id.substring(id.lastIndexOf('#') + 1, id.length() - 1));
    }

    /** The id of a JUnit 3, JUnit 4 or TestNG test. Their names for rows can hold anything, so rows are counted. */
    public static String countedId(String className, String method, int row) {
        return className + "." + method + (row == 0 ? "" : "[" + row + "]") + "(" + className + ")";
    }
}
