package caseharden.api;

import static caseharden.protocol.JsonObjects.object;

import caseharden.protocol.Server;
import caseharden.runner.Bench;
import caseharden.runner.Offsprings;
import caseharden.runtime.Offspring.Question;
import caseharden.runtime.Trace;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.SocketTimeoutException;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;

/** What a runner does for a search over HTTP: it starts an application, and sends it requests. */
public final class Operations implements Server.Handler {
    private static final int LARGEST_REPLY = 1 << 20;
    private static final int LARGEST_DOCUMENT = 8 << 20;

    private final Bench bench;
    private Log log;
    private Application application;
    private Database database;
    private HttpServer stub;
    /** The targets that the search needs no distances for. */
    private boolean[] closed = new boolean[0];

    public Operations(Bench bench) {
        this.bench = bench;
    }

    @Override
    public Object handle(Map<String, Object> request) throws IOException, InterruptedException {
        switch ((String) request.get("act")) {
            case "open":
                return open(request);
            case "exchange":
                return exchange(request);
            case "download":
                return download(request);
            case "tables":
                return inTheDatabase(this::tables);
            case "restore":
                return inTheDatabase(() -> database.restore());
            case "insert":
                return inTheDatabase(() -> insert((String) request.get("sql")));
            case "stub":
                return stubPort();
            default:
                throw new IllegalArgumentException("no act " + request.get("act"));
        }
    }

    private Object open(Map<String, Object> request) throws IOException, InterruptedException {
        if (log == null) {
            log = new Log();
            log.takeTheConsole();
        }
        long mark = log.mark();
        long millis = (Long) request.get("millis");
        try {
            if (request.get("class") != null) {
                application = Application.ofATest(bench, (String) request.get("class"), millis, log);
            } else if (request.get("command") != null) {
                application = Application.ofACommand((List<?>) request.get("command"), millis, log);
            } else {
                application = new Application((String) request.get("base"));
            }
        } catch (Application.DoesNotStart failure) {
            return object("Err", object("cause", failure.getMessage(), "log", log.since(mark)));
        }
        log.hush();
        return object("Ok", object("base", application.http.base.toString(), "has_sql", application.dataSource != null));
    }

    private Object exchange(Map<String, Object> request) throws InterruptedException {
        for (Object number : (List<?>) request.get("closed")) {
            int target = ((Long) number).intValue();
            closed = target < closed.length ? closed : Arrays.copyOf(closed, 2 * target + 1);
            closed[target] = true;
        }
        long mark = log.mark();
        Trace.startOnEveryThread();
        Offsprings.ask(Question.START_TRACE, null);
        Map<String, Object> answer;
        try {
            answer = send(application.http, application.http.base.getRawPath(), request, LARGEST_REPLY);
            application.awaitBackgroundWork();
        } catch (IOException error) {
            Trace.stop(closed);
            String ending = application.ending(1000);
            String late = "it gave no reply within " + (Long) request.get("millis") / 1000 + " s";
            String cause = ending != null ? ending : error instanceof SocketTimeoutException ? late : error.toString();
            boolean isThere = ending == null && !(error instanceof SocketTimeoutException) && accepts();
            return object("Err", object("cause", cause, "log", log.since(0), "is_there", isThere));
        }
        List<Object> traces = new ArrayList<>(Offsprings.ask(Question.STOP_TRACE, closed));
        traces.add(Trace.stop(closed));
        traces.replaceAll(it -> parts((Trace.Snapshot) it));
        answer.put("traces", traces);
        answer.put("log", (Integer) answer.get("status") >= 500 ? log.settledSince(mark) : "");
        return object("Ok", answer);
    }

    private static Object parts(Trace.Snapshot seen) {
        return Arrays.asList(seen.hit, seen.near, seen.texts);
    }

    private boolean accepts() {
        try {
            application.http.connect(1000);
            return true;
        } catch (IOException gone) {
            return false;
        }
    }

    private static Map<String, Object> send(Http http, String prefix, Map<String, Object> request, int mostBytes)
            throws IOException {
        Http.Reply reply = http.send(
                (String) request.get("method"),
                prefix + request.get("target"),
                (List<?>) request.get("headers"),
                (String) request.get("body"),
                ((Long) request.get("millis")).intValue(),
                mostBytes);
        String body = new String(reply.body.toByteArray(), StandardCharsets.UTF_8);
        return object("status", reply.status, "headers", reply.headers, "body", body, "is_cut", reply.isCut);
    }

    /** From any server that the guard admits. */
    private Object download(Map<String, Object> request) throws IOException {
        Http http = new Http(URI.create((String) request.get("origin")));
        try {
            return object("Ok", send(http, "", request, LARGEST_DOCUMENT));
        } catch (IOException error) {
            return object("Err", error.toString());
        } finally {
            http.close();
        }
    }

    private interface Query {
        Object run() throws SQLException;
    }

    private static Object inTheDatabase(Query query) {
        try {
            return object("Ok", query.run());
        } catch (SQLException | RuntimeException error) {
            return object("Err", String.valueOf(error.getMessage()));
        }
    }

    private Object tables() throws SQLException {
        database = new Database(application.dataSource);
        return database.describe();
    }

    private Object insert(String sql) throws SQLException {
        database.execute(sql);
        return null;
    }

    private Object stubPort() throws IOException {
        if (stub == null) {
            stub = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
            stub.createContext("/", call -> {
                call.sendResponseHeaders(200, -1);
                call.close();
            });
            stub.start();
        }
        return stub.getAddress().getPort();
    }
}
