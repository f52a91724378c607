package caseharden.compiler;

import com.sun.source.tree.BreakTree;
import com.sun.source.tree.ContinueTree;
import com.sun.source.tree.LabeledStatementTree;
import com.sun.source.tree.MethodTree;
import com.sun.source.tree.StatementTree;
import com.sun.source.tree.Tree;
import com.sun.source.util.TreePath;
import java.util.ArrayList;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import javax.lang.model.element.Name;

/** Statements that follow each other in one block, and the ways in which control leaves them. */
final class Stretch {
    final TreePath method;
    final List<TreePath> statements;
    /** All their trees. */
    final List<TreePath> parts = new ArrayList<>();

    final Set<Tree> inside = Collections.newSetFromMap(new IdentityHashMap<Tree, Boolean>());
    private final Attributed file;

    Stretch(Attributed file, TreePath method, List<TreePath> statements) {
        this.file = file;
        this.method = method;
        this.statements = statements;
        statements.forEach(statement -> parts.addAll(Attributed.all(statement)));
        parts.forEach(part -> inside.add(part.getLeaf()));
    }

    TreePath first() {
        return statements.get(0);
    }

    private Tree last() {
        return statements.get(statements.size() - 1).getLeaf();
    }

    int start() {
        return file.start(first().getLeaf());
    }

    int end() {
        return file.end(last());
    }

    boolean holds(TreePath path) {
        return inside.contains(path.getLeaf());
    }

    boolean hasStatement(int start) {
        return statements.stream().anyMatch(it -> file.start(it.getLeaf()) == start);
    }

    boolean endsTheMethod() {
        List<? extends StatementTree> body =
                ((MethodTree) method.getLeaf()).getBody().getStatements();
        return body.get(body.size() - 1) == last();
    }

    boolean isInALambda() {
        return around(first(), "LAMBDA_EXPRESSION|METHOD").getLeaf() != method.getLeaf();
    }

    /** Whether nothing of the method runs after it, but for handlers. */
    boolean leaves() {
        return !isInALambda() && (endsTheMethod() || Attributed.leaves((StatementTree) last()));
    }

    void refuseJumpsOut() throws Inextractable {
        for (TreePath part : parts) {
            String kind = part.getLeaf().getKind().name();
            if (kind.equals("RETURN") && !holds(around(part, "LAMBDA_EXPRESSION|METHOD")) && !leaves()) {
                throw new Inextractable(
                        isInALambda() ? "it returns from a lambda" : "it returns on some ways and goes on on others");
            } else if (kind.matches("BREAK|CONTINUE|YIELD") && !holds(targetOf(part))) {
                throw new Inextractable("a " + kind.toLowerCase(Locale.ROOT) + " jumps out of it");
            }
        }
    }

    private static TreePath targetOf(TreePath jump) {
        Tree tree = jump.getLeaf();
        if (!(tree instanceof BreakTree || tree instanceof ContinueTree)) {
            return around(jump, "SWITCH_EXPRESSION");
        }
        Name label = tree instanceof BreakTree ? ((BreakTree) tree).getLabel() : ((ContinueTree) tree).getLabel();
        if (label == null) {
            return around(jump, tree instanceof BreakTree ? ".*LOOP|SWITCH" : ".*LOOP");
        }
        TreePath target = jump;
        do {
            target = around(target, "LABELED_STATEMENT");
        } while (!((LabeledStatementTree) target.getLeaf()).getLabel().equals(label));
        return target;
    }

    /** The nearest tree around it whose kind matches. Kinds go by name, since Java 8 lacks some. */
    private static TreePath around(TreePath path, String kinds) {
        TreePath found = path.getParentPath();
        while (!found.getLeaf().getKind().name().matches(kinds)) {
            found = found.getParentPath();
        }
        return found;
    }
}
