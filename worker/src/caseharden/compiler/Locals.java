package caseharden.compiler;

import com.sun.source.tree.AssignmentTree;
import com.sun.source.tree.CompoundAssignmentTree;
import com.sun.source.tree.IdentifierTree;
import com.sun.source.tree.ParenthesizedTree;
import com.sun.source.tree.Tree;
import com.sun.source.tree.TryTree;
import com.sun.source.tree.VariableTree;
import com.sun.source.util.TreePath;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import javax.lang.model.element.Element;
import javax.lang.model.element.ElementKind;

/** The local variables that flow into a stretch of statements, and the one that may flow out. */
final class Locals {
    /** These become parameters. */
    final List<Local> inputs = new ArrayList<>();
    /** These are declared before the stretch, and get their first value in it. */
    final List<Local> unset = new ArrayList<>();
    /** Null if there is none. */
    final Local output;

    private final Attributed file;
    private final Stretch stretch;

    final class Local {
        final Element element;
        final TreePath declaration;
        final List<TreePath> mentions = new ArrayList<>();

        Local(Element element, TreePath declaration) {
            this.element = element;
            this.declaration = declaration;
        }

        String name() {
            return element.getSimpleName().toString();
        }

        boolean isDeclaredInside() {
            return stretch.holds(declaration);
        }

        /** As its declaration has it, where that is a type and all of one. */
        String type() throws Inextractable {
            String written = file.source(((VariableTree) declaration.getLeaf()).getType());
            if (written.matches("|var|val") || written.contains("|") || Attributed.hasWord(written, name())) {
                return file.spell(element.asType());
            }
            return written.replaceAll("\\s*\\.\\.\\.", "[]").replaceAll("\\s+", " ");
        }
    }

    Locals(Attributed file, Stretch stretch) throws Inextractable {
        this.file = file;
        this.stretch = stretch;
        List<Local> outputs = new ArrayList<>();
        for (Local local : ofTheMethod()) {
            boolean isAssigned = local.mentions.stream().anyMatch(it -> stretch.holds(it) && assigns(it));
            if (local.isDeclaredInside()) {
                if (local.mentions.stream().anyMatch(it -> !stretch.holds(it))) {
                    outputs.add(local);
                }
            } else if (local.mentions.stream().anyMatch(stretch::holds)) {
                (isAssigned && hasNoValueYet(local) ? unset : inputs).add(local);
                if (isAssigned) {
                    refuseIfSeenAfterAFailure(local);
                    if (!stretch.leaves() && isReadLater(local)) {
                        outputs.add(local);
                    }
                }
            }
        }
        if (outputs.size() > 1) {
            String names = outputs.stream().map(Local::name).collect(Collectors.joining(", "));
            throw new Inextractable("it assigns several locals that are used after it: " + names);
        }
        output = outputs.isEmpty() ? null : outputs.get(0);
    }

    private Iterable<Local> ofTheMethod() {
        Map<Element, Local> locals = new LinkedHashMap<>();
        for (TreePath path : Attributed.all(stretch.method)) {
            if (path.getLeaf() instanceof VariableTree) {
                Element element = file.trees.getElement(path);
                if (element != null && !element.getKind().isField()) {
                    locals.put(element, new Local(element, path));
                }
            } else if (path.getLeaf() instanceof IdentifierTree && locals.containsKey(file.trees.getElement(path))) {
                locals.get(file.trees.getElement(path)).mentions.add(path);
            }
        }
        return locals.values();
    }

    private static boolean assigns(TreePath mention) {
        TreePath path = mention;
        while (path.getParentPath().getLeaf() instanceof ParenthesizedTree) {
            path = path.getParentPath();
        }
        Tree parent = path.getParentPath().getLeaf();
        return parent instanceof AssignmentTree && ((AssignmentTree) parent).getVariable() == path.getLeaf()
                || parent instanceof CompoundAssignmentTree
                        && ((CompoundAssignmentTree) parent).getVariable() == path.getLeaf()
                || parent.getKind().name().endsWith("CREMENT");
    }

    /** Where this errs, the new method reads or returns a variable with no value, and javac refuses it. */
    private boolean hasNoValueYet(Local local) {
        boolean isBare = local.element.getKind() == ElementKind.LOCAL_VARIABLE
                && ((VariableTree) local.declaration.getLeaf()).getInitializer() == null
                && local.declaration.getParentPath().getLeaf().getKind() != Tree.Kind.ENHANCED_FOR_LOOP;
        Tree first = local.mentions.stream()
                .filter(stretch::holds)
                .findFirst()
                .get()
                .getParentPath()
                .getLeaf();
        boolean isSetFirst = first instanceof AssignmentTree
                && stretch.hasStatement(file.start(first))
                && file.source(((AssignmentTree) first).getVariable()).equals(local.name())
                && !Attributed.hasWord(file.source(((AssignmentTree) first).getExpression()), local.name());
        return isSetFirst || isBare && stretch.holds(local.mentions.get(0));
    }

    private boolean isReadLater(Local local) {
        int declared = file.start(local.declaration.getLeaf());
        for (TreePath path = stretch.first(); path.getLeaf() != stretch.method.getLeaf(); path = path.getParentPath()) {
            boolean isALoopsBody = path.getParentPath().getLeaf().getKind().name().endsWith("LOOP");
            if (isALoopsBody && declared < file.start(path.getLeaf())) {
                return true;
            }
        }
        return local.mentions.stream().anyMatch(it -> file.start(it.getLeaf()) >= stretch.end());
    }

    /** A method that throws returns nothing, so what it had assigned until then would be lost. */
    private void refuseIfSeenAfterAFailure(Local local) throws Inextractable {
        for (TreePath path = stretch.first(); path.getLeaf() != stretch.method.getLeaf(); path = path.getParentPath()) {
            Tree around = path.getParentPath().getLeaf();
            if (around instanceof TryTree && file.start(local.declaration.getLeaf()) < file.start(around)) {
                int from = file.end(path.getLeaf());
                boolean isInAHandler = local.mentions.stream()
                        .map(it -> file.start(it.getLeaf()))
                        .anyMatch(at -> from <= at && at < file.end(around));
                if (isInAHandler || isReadLater(local) && !Attributed.catchesLeave((TryTree) around)) {
                    throw new Inextractable("it assigns " + local.name() + ", which may be read after an exception");
                }
            }
        }
    }
}
