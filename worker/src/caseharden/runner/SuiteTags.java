package caseharden.runner;

import java.util.Collections;
import java.util.List;

/**
 * The tags that narrow the whole suite. TestNG chooses set-up methods by them as well as tests, so
 * they matter even to a run of one test that is asked for by name.
 */
public final class SuiteTags {
    private static List<String> included = Collections.emptyList();
    private static List<String> excluded = Collections.emptyList();

    private SuiteTags() {}

    static void read(Fields greeting) {
        included = greeting.texts("included_tags");
        excluded = greeting.texts("excluded_tags");
    }

    public static List<String> included() {
        return included;
    }

    public static List<String> excluded() {
        return excluded;
    }
}
