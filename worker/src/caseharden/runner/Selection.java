package caseharden.runner;

import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Set;

/** Which tests of a class to run. As constructed, all of them. */
public final class Selection {
    public final String className;
    /** If not null, only the tests with these ids. */
    public Set<String> ids;
    /** If not null, only the tests of the methods with this name. */
    public String method;
    /** With {@link #method}: only its first parameter row. */
    public boolean firstRowOnly;
    /** Methods to leave out, each as {@code class#method}. */
    public Set<String> skipped = Collections.emptySet();

    /** Tag expressions, or for JUnit 4 the names of categories. TestNG goes by {@link SuiteTags}. */
    public List<String> includedTags = Collections.emptyList();

    public List<String> excludedTags = Collections.emptyList();
    /** Whether what set the class up for earlier tests may serve again. */
    public boolean mayKeepSetUp;
    /** If not null, the seed of a random order. */
    public Long shuffle;

    public Selection(String className) {
        this.className = className;
    }

    public boolean skips(String testClass, String testMethod) {
        return !skipped.isEmpty() && skipped.contains(testClass + "#" + testMethod);
    }

    /** Applies everything but the tags. */
    public boolean admits(TestName test) {
        return (ids == null || ids.contains(test.id))
                && (method == null || method.equals(test.method))
                && !skips(test.className, test.method);
    }

    public boolean admitsCategories(Collection<String> categories) {
        return (includedTags.isEmpty() || !Collections.disjoint(includedTags, categories))
                && Collections.disjoint(excludedTags, categories);
    }
}
