package caseharden.compiler;

import static caseharden.protocol.JsonObjects.object;

import com.sun.source.tree.BlockTree;
import com.sun.source.tree.CaseTree;
import com.sun.source.tree.CompilationUnitTree;
import com.sun.source.tree.IdentifierTree;
import com.sun.source.tree.MethodTree;
import com.sun.source.tree.StatementTree;
import com.sun.source.tree.Tree;
import com.sun.source.tree.VariableTree;
import com.sun.source.util.JavacTask;
import com.sun.source.util.TreePath;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import javax.lang.model.element.Element;
import javax.lang.model.element.Modifier;
import javax.lang.model.element.TypeElement;

/** Chooses, for each barrier of one main source, the statements behind it that are to become a method. */
final class Extractor {
    private final Attributed file;
    private final Set<String> names = new HashSet<>();
    private final List<Stretch> taken = new ArrayList<>();

    private Extractor(Attributed file) {
        this.file = file;
    }

    /** Answers each barrier with {@code Ok} and an extraction, or with {@code Err} and a reason. */
    static List<Object> extract(Javac javac, Map<String, Object> request) throws IOException {
        List<SourceText> sources = SourceText.listOf(request.get("sources"));
        Compilation result = new Compilation();
        JavacTask task = javac.task(sources, result);
        CompilationUnitTree unit = task.parse().iterator().next();
        task.analyze();
        Extractor extractor = new Extractor(new Attributed(task, unit, sources.get(0).text));
        List<Object> answers = new ArrayList<>();
        for (Object barrier : (List<?>) request.get("barriers")) {
            try {
                if (!result.errors.isEmpty()) {
                    throw new Inextractable("its file does not compile by itself: " + result.errors.get(0).message);
                }
                answers.add(object("Ok", extractor.behind((Map<?, ?>) barrier)));
            } catch (Inextractable refusal) {
                answers.add(object("Err", refusal.getMessage()));
            } catch (RuntimeException | StackOverflowError e) {
                answers.add(object("Err", "its source cannot be read: " + e));
            }
        }
        return answers;
    }

    /** The stretch with most lines is tried first, and then those that have at least half as many. */
    private Map<String, Object> behind(Map<?, ?> barrier) throws Inextractable {
        Object line = barrier.get("line");
        List<?> lines = (List<?>) barrier.get("lines");
        List<Object> avoided = new ArrayList<>((List<?>) barrier.get("further"));
        avoided.add(line);
        TreePath method = methodAt(line);
        String name = freshName(method, (String) barrier.get("ending"));

        List<Stretch> stretches = new ArrayList<>();
        for (TreePath path : Attributed.all(method)) {
            List<TreePath> run = new ArrayList<>();
            for (StatementTree statement : statementsOf(path.getLeaf())) {
                boolean isBare =
                        statement instanceof VariableTree && ((VariableTree) statement).getInitializer() == null;
                boolean isBehind = isBare || count(lines, statement) > 0;
                if (isBehind && count(avoided, statement) == 0 && !onlyJumps(statement)) {
                    run.add(new TreePath(path, statement));
                } else if (!run.isEmpty()) {
                    stretches.add(new Stretch(file, method, run));
                    run = new ArrayList<>();
                }
            }
            if (!run.isEmpty()) {
                stretches.add(new Stretch(file, method, run));
            }
        }
        stretches.removeIf(it -> count(lines, it) == 0 || taken.stream().anyMatch(other -> overlap(it, other)));
        stretches.sort(Comparator.comparingLong(it -> -count(lines, it)));

        Inextractable first = null;
        for (Stretch stretch : stretches) {
            if (count(lines, stretch) * 2 < count(lines, stretches.get(0))) {
                break;
            }
            try {
                Map<String, Object> extraction = new Extraction(file, stretch).as(name);
                taken.add(stretch);
                names.add(name);
                return extraction;
            } catch (Inextractable refusal) {
                first = first == null ? refusal : first;
            }
        }
        throw first != null
                ? first
                : new Inextractable("no block behind it has a statement without such a call");
    }

    private TreePath methodAt(Object line) throws Inextractable {
        TreePath method = null;
        for (TreePath path : Attributed.all(new TreePath(file.unit))) {
            if (path.getLeaf() instanceof MethodTree
                    && count(Collections.singletonList(line), ((MethodTree) path.getLeaf()).getBody()) > 0) {
                method = path;
            }
        }
        if (method == null) {
            throw new Inextractable("it is in an initialiser");
        }
        Element owner = file.trees.getElement(method.getParentPath());
        if (owner.getKind().isInterface()) {
            throw new Inextractable("an interface can have no package-private method");
        }
        for (; owner instanceof TypeElement; owner = owner.getEnclosingElement()) {
            if (owner.getModifiers().contains(Modifier.PRIVATE)
                    || ((TypeElement) owner).getNestingKind().name().matches("LOCAL|ANONYMOUS")) {
                throw new Inextractable("a test cannot name its class");
            }
        }
        return method;
    }

    private String freshName(TreePath method, String ending) {
        String stem = ((MethodTree) method.getLeaf()).getName().toString().replace("<init>", "initialise") + ending;
        Set<String> used = new HashSet<>(names);
        TypeElement owner = (TypeElement) file.trees.getElement(method.getParentPath());
        for (Element member : file.elements.getAllMembers(owner)) {
            used.add(member.getSimpleName().toString());
        }
        for (TreePath path : Attributed.all(new TreePath(file.unit))) {
            if (path.getLeaf() instanceof IdentifierTree) {
                used.add(path.getLeaf().toString());
            }
        }
        String name = stem;
        for (int number = 2; used.contains(name); number++) {
            name = stem + number;
        }
        return name;
    }

    private static List<? extends StatementTree> statementsOf(Tree tree) {
        if (tree instanceof CaseTree && ((CaseTree) tree).getStatements() != null) {
            return ((CaseTree) tree).getStatements();
        }
        return tree instanceof BlockTree ? ((BlockTree) tree).getStatements() : Collections.<StatementTree>emptyList();
    }

    /** A jump at the end of a block stays where it is. */
    private static boolean onlyJumps(StatementTree statement) {
        return statement.getKind().name().matches("BREAK|CONTINUE|YIELD");
    }

    private static boolean overlap(Stretch one, Stretch other) {
        return one.start() < other.end() && other.start() < one.end();
    }

    private long count(List<?> lines, Tree tree) {
        return tree == null || file.end(tree) < 0 ? 0 : count(lines, file.start(tree), file.end(tree));
    }

    private long count(List<?> lines, Stretch stretch) {
        return count(lines, stretch.start(), stretch.end());
    }

    private long count(List<?> lines, int start, int end) {
        long first = file.line(start);
        long last = file.line(Math.max(start, end - 1));
        return lines.stream()
                .mapToLong(it -> ((Number) it).longValue())
                .filter(it -> first <= it && it <= last)
                .count();
    }
}
