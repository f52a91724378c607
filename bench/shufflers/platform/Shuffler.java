import java.io.PrintWriter;
import org.junit.platform.engine.TestExecutionResult;
import org.junit.platform.engine.discovery.DiscoverySelectors;
import org.junit.platform.engine.support.descriptor.MethodSource;
import org.junit.platform.launcher.TestExecutionListener;
import org.junit.platform.launcher.TestIdentifier;
import org.junit.platform.launcher.core.LauncherDiscoveryRequestBuilder;
import org.junit.platform.launcher.core.LauncherFactory;

/** Runs classes of Jupiter tests in a seeded order. Takes the file for the outcomes, the seed and the classes. */
public final class Shuffler {
    private static final String API = "org.junit.jupiter.api.";

    private Shuffler() {}

    public static void main(String[] arguments) throws Exception {
        LauncherDiscoveryRequestBuilder request = LauncherDiscoveryRequestBuilder.request()
                .configurationParameter("junit.jupiter.testmethod.order.default", API + "MethodOrderer$Random")
                .configurationParameter("junit.jupiter.testclass.order.default", API + "ClassOrderer$Random")
                .configurationParameter("junit.jupiter.execution.order.random.seed", arguments[1]);
        for (int at = 2; at < arguments.length; at++) {
            request.selectors(DiscoverySelectors.selectClass(arguments[at]));
        }
        try (PrintWriter out = new PrintWriter(arguments[0], "UTF-8")) {
            LauncherFactory.create().execute(request.build(), new TestExecutionListener() {
                @Override
                public void executionFinished(TestIdentifier test, TestExecutionResult result) {
                    Object source = test.getSource().orElse(null);
                    if (source instanceof MethodSource) {
                        MethodSource method = (MethodSource) source;
                        boolean passed = result.getStatus() == TestExecutionResult.Status.SUCCESSFUL;
                        out.println((passed ? "passed " : "failed ") + method.getClassName() + "#"
                                + method.getMethodName());
                    }
                }
            });
        }
        System.exit(0);
    }
}
