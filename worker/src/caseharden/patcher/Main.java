package caseharden.patcher;

import caseharden.guard.Pack;
import java.io.File;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;

/** Writes the guard's hooks into the classes of the JDK that runs it, and prints them as a pack. */
public final class Main {
    private Main() {}

    /** The one argument is the JDK's feature release. */
    public static void main(String[] arguments) throws IOException {
        Hooks hooks = new Hooks(File.separatorChar == '\\');
        Set<String> missing = new TreeSet<>();
        List<Pack.Entry> patched = new ArrayList<>();
        for (Map.Entry<String, List<Hook>> wanted :
                byOwner(hooks, Integer.parseInt(arguments[0])).entrySet()) {
            List<Hook> unplaced = new ArrayList<>(wanted.getValue());
            JdkClass original = JdkClass.find(wanted.getKey());
            if (original != null) {
                Patch patch = new Patch(original, unplaced);
                byte[] bytes = patch.apply();
                if (unplaced.removeAll(patch.placed)) {
                    patched.add(new Pack.Entry(wanted.getKey().replace('/', '.'), bytes));
                }
            }
            for (Hook hook : unplaced) {
                if (!hook.isOptional) {
                    missing.add(hook.toString());
                }
            }
        }
        for (String[] field : hooks.fields) {
            JdkClass holder = JdkClass.find(field[0]);
            if (holder == null || holder.typeOfField(field[1]) == null) {
                missing.add(field[0].replace('/', '.') + "." + field[1]);
            }
        }
        if (!missing.isEmpty()) {
            System.err.println("it lacks " + String.join(", ", missing));
            System.exit(1);
        }
        System.out.write(Pack.write(patched));
        System.out.flush();
    }

    private static Map<String, List<Hook>> byOwner(Hooks hooks, int release) {
        Map<String, List<Hook>> byOwner = new TreeMap<>();
        for (Hook hook : hooks.all) {
            if (hook.isFor(release)) {
                byOwner.putIfAbsent(hook.owner, new ArrayList<>());
                byOwner.get(hook.owner).add(hook);
            }
        }
        return byOwner;
    }
}
