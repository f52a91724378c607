package caseharden.api;

import caseharden.protocol.Server;
import caseharden.runner.Bench;
import caseharden.runtime.Driver;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.URI;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Timer;
import java.util.TimerTask;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import javax.sql.DataSource;

/** A server that requests can be sent to. */
final class Application {
    private static final long LONGEST_BACKGROUND_NANOS = TimeUnit.SECONDS.toNanos(5);
    private static final int POLL_MILLIS = 25;

    final Http http;
    /** Null unless it runs in this JVM, and has exactly one. */
    DataSource dataSource;

    private List<?> executors = Collections.emptyList();
    private Process process;
    private Thread logReader;

    /** Its message is the cause. */
    static final class DoesNotStart extends Exception {
        private static final long serialVersionUID = 1L;

        DoesNotStart(String cause) {
            super(cause);
        }
    }

    Application(String base) {
        http = new Http(URI.create(base));
    }

    /** Runs a test that hands over its context's parts. Spring keeps that context open afterwards. */
    static Application ofATest(Bench bench, String className, long millis, Log log) throws DoesNotStart {
        Timer timer = new Timer(true);
        timer.schedule(
                new TimerTask() {
                    @Override
                    public void run() {
                        Server.progress("late");
                        log.sayLast("");
                        Runtime.getRuntime().halt(1);
                    }
                },
                millis);
        Object[][] parts = new Object[1][];
        try {
            Throwable failure = bench.runDriver(className, "start", given -> parts[0] = (Object[]) given);
            while (failure != null && failure.getCause() != null) {
                failure = failure.getCause();
            }
            if (failure != null) {
                throw new DoesNotStart(failure.toString());
            }
        } finally {
            timer.cancel();
            Driver.set(null);
        }
        Application application = new Application((String) parts[0][0]);
        application.dataSource = (DataSource) parts[0][1];
        application.executors = (List<?>) parts[0][2];
        return application;
    }

    static Application ofACommand(List<?> words, long millis, Log log)
            throws DoesNotStart, IOException, InterruptedException {
        String port;
        try (ServerSocket free = new ServerSocket(0, 0, InetAddress.getLoopbackAddress())) {
            port = Integer.toString(free.getLocalPort());
        }
        List<String> command = new ArrayList<>();
        words.forEach(word -> command.add(((String) word).replace("{port}", port)));
        ProcessBuilder builder = new ProcessBuilder(command).redirectErrorStream(true);
        builder.environment().put("PORT", port);
        builder.environment().put("SERVER_PORT", port);
        builder.environment().put("SERVER_ADDRESS", "127.0.0.1");
        Application application = new Application("http://127.0.0.1:" + port);
        try {
            application.process = builder.start();
        } catch (IOException error) {
            throw new DoesNotStart(error.getMessage());
        }
        application.logReader = log.follow(application.process.getInputStream());
        for (long end = System.nanoTime() + TimeUnit.MILLISECONDS.toNanos(millis); System.nanoTime() < end; ) {
            try {
                application.http.connect(1000);
                return application;
            } catch (IOException notYet) {
                String ending = application.ending(POLL_MILLIS);
                if (ending != null) {
                    throw new DoesNotStart(ending);
                }
            }
        }
        throw new DoesNotStart("it did not listen on its port, " + port + ", within " + millis / 1000 + " s");
    }

    /** How its own process ended, if it has one and that ends within the time. */
    String ending(long millis) throws InterruptedException {
        if (process == null || !process.waitFor(millis, TimeUnit.MILLISECONDS)) {
            return null;
        }
        logReader.join(1000);
        return "it ended with status " + process.exitValue();
    }

    void awaitBackgroundWork() {
        long end = System.nanoTime() + LONGEST_BACKGROUND_NANOS;
        for (Object each : executors) {
            ThreadPoolExecutor executor = (ThreadPoolExecutor) each;
            while (executor.getCompletedTaskCount() < executor.getTaskCount() && System.nanoTime() < end) {
                LockSupport.parkNanos(100_000);
            }
        }
    }
}
