package caseharden.plugin;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.File;
import java.io.IOException;
import java.io.InputStreamReader;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The caseharden program, as both plugins find and start it. */
public final class Binary {
    private static final Pattern VERSION = Pattern.compile("caseharden (\\d{1,5})\\.(\\d{1,5})\\.(\\d{1,5}).*");
    private static final Pattern WORD = Pattern.compile("(?:\"[^\"]*+\"|'[^']*+'|\\S)++");
    private static final Pattern QUOTED = Pattern.compile("\"([^\"]*)\"|'([^']*)'");
    private static final String REMEDY =
            " Install caseharden on the PATH, or name its file in the plugin's `executable`.";

    private final File file;
    private final Map<String, String> environment = new HashMap<>();

    private Binary(File file) {
        this.file = file;
    }

    /** Whether caseharden has started this build. It would otherwise be started again, without end. */
    public static boolean isRunningThisBuild() {
        return System.getenv("CASEHARDEN_RUN") != null;
    }

    /** The configured file, or if that is null the one on the path. It must be no older than the plugin. */
    public static Binary find(File configured, String pluginVersion) throws IOException {
        Binary binary = new Binary(configured == null ? onThePath() : configured);
        if (!binary.file.isFile()) {
            throw new IOException(binary.file + " does not exist." + REMEDY);
        }
        List<String> lines = Collections.synchronizedList(new ArrayList<>());
        binary.run(null, Collections.singletonList("--version"), lines::add);
        String said = lines.isEmpty() ? "" : lines.get(0);
        if (rank(said) < 0) {
            throw new IOException(binary.file + " is not caseharden." + REMEDY);
        }
        if (rank(said) < rank("caseharden " + pluginVersion)) {
            throw new IOException(binary.file + " is " + said + ", and this plugin needs " + pluginVersion
                    + " or later. Upgrade it.");
        }
        return binary;
    }

    private static File onThePath() throws IOException {
        String name = File.separatorChar == '\\' ? "caseharden.exe" : "caseharden";
        String path = System.getenv("PATH");
        for (String folder : (path == null ? "" : path).split(File.pathSeparator)) {
            File file = new File(folder, name);
            if (file.isAbsolute() && file.isFile() && file.canExecute()) {
                return file;
            }
        }
        throw new IOException("caseharden is not on the PATH." + REMEDY);
    }

    private static long rank(String versionLine) {
        Matcher parts = VERSION.matcher(versionLine);
        if (!parts.matches()) {
            return -1;
        }
        long rank = 0;
        for (int part = 1; part <= 3; part++) {
            rank = rank * 100_000 + Long.parseLong(parts.group(part));
        }
        return rank;
    }

    /** Splits a line at the spaces that are not within quotes. Null has no words. */
    public static List<String> words(String line) {
        List<String> words = new ArrayList<>();
        Matcher word = WORD.matcher(line == null ? "" : line);
        while (word.find()) {
            words.add(QUOTED.matcher(word.group()).replaceAll("$1$2"));
        }
        return words;
    }

    /** Has it build the project with the tool and the JDK that run this build. */
    public Binary withBuildTool(String homeVariable, String home) {
        File java = new File(System.getProperty("java.home"));
        environment.put("JAVA_HOME", (java.getName().equals("jre") ? java.getParentFile() : java).getPath());
        if (home != null) {
            environment.put(homeVariable, home);
        }
        return this;
    }

    /** Returns its exit status. */
    public int run(File folder, List<String> arguments, Consumer<String> log) throws IOException {
        List<String> command = new ArrayList<>(arguments);
        command.add(0, file.getPath());
        ProcessBuilder builder = new ProcessBuilder(command).directory(folder).redirectErrorStream(true);
        builder.environment().putAll(environment);
        Process process = builder.start();
        process.getOutputStream().close();
        Thread reader = new Thread(() -> pass(process, log), "caseharden-output");
        reader.start();
        try {
            int status = process.waitFor();
            reader.join();
            return status;
        } catch (InterruptedException cancelled) {
            process.destroy();
            Thread.currentThread().interrupt();
            throw new IOException("caseharden was stopped. Finished work is kept.", cancelled);
        }
    }

    private static void pass(Process process, Consumer<String> log) {
        try (BufferedReader output = new BufferedReader(new InputStreamReader(process.getInputStream(), UTF_8))) {
            for (String line = output.readLine(); line != null; line = output.readLine()) {
                log.accept(line);
            }
        } catch (IOException closed) {
            log.accept("The rest of caseharden's output is lost: " + closed.getMessage());
        }
    }

    /** Whether the status is a verdict on the project's tests, and no failure to reach one. */
    public static boolean isAboutABar(int status) {
        return status == 1 || status == 4;
    }

    public static String explain(int status) {
        String what = status == 1 ? "a bar was missed" : status == 4 ? "a bar could not be judged" : "it failed";
        return "caseharden: " + what + " (status " + status + "). Its output is above.";
    }
}
