package caseharden.compiler;

import com.sun.source.tree.AssignmentTree;
import com.sun.source.tree.ClassTree;
import com.sun.source.tree.CompoundAssignmentTree;
import com.sun.source.tree.ExpressionTree;
import com.sun.source.tree.IdentifierTree;
import com.sun.source.tree.MethodInvocationTree;
import com.sun.source.tree.NewClassTree;
import com.sun.source.tree.Tree;
import com.sun.source.tree.UnaryTree;
import com.sun.source.tree.VariableTree;
import com.sun.source.util.TreeScanner;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.StringJoiner;
import javax.lang.model.element.Element;
import javax.lang.model.element.ExecutableElement;
import javax.lang.model.element.TypeElement;
import javax.lang.model.element.VariableElement;
import javax.lang.model.type.TypeKind;
import javax.lang.model.type.TypeMirror;

/**
 * The code of one test class that sketches hold as text. Each piece becomes a method in the copy of the class, with
 * the steps that it uses as parameters, so it is compiled once however often the sketches around it change.
 */
final class Verbatims {
    /** Method names by the rest of their declaration, so that equal pieces share a method. */
    final Map<String, String> methods = new LinkedHashMap<>();

    private final Symbols symbols;
    private final TypeElement host;

    Verbatims(Symbols symbols, TypeElement host) {
        this.symbols = symbols;
        this.host = host;
    }

    /** An operator whose operands are steps of their own. */
    int around(ExpressionTree tree, List<? extends Tree> operands, List<Integer> inputs, Steps steps) {
        return add(tree, symbols.type(tree), operands, inputs, false, new HashSet<>(), steps);
    }

    /** A statement or expression kept whole, which sees the test's local variables. */
    int whole(Tree tree, TypeMirror type, Steps steps) {
        Scan scan = new Scan();
        scan.scan(tree, null);
        if (new Assertions(symbols).occurIn(tree)) {
            throw new Unmodelled();
        }
        List<Integer> inputs = new ArrayList<>();
        for (Tree use : scan.uses) {
            Integer step = steps.locals.get(symbols.element(use));
            if (step == null) {
                throw new Unmodelled();
            }
            inputs.add(step);
        }
        return add(tree, type, scan.uses, inputs, true, scan.thrown, steps);
    }

    private int add(
            Tree tree,
            TypeMirror type,
            List<? extends Tree> holes,
            List<Integer> inputs,
            boolean captures,
            Set<Object> thrown,
            Steps steps) {
        int at = symbols.start(tree);
        if (at < 0 || symbols.end(tree) < at) {
            throw new Unmodelled();
        }
        String margin = marginAt(at);
        List<Object> parts = new ArrayList<>();
        StringJoiner parameters = new StringJoiner(", ", "(", ") throws Throwable { ");
        StringBuilder body = new StringBuilder(type.getKind() == TypeKind.VOID ? "" : "return ");
        for (int i = 0; i <= holes.size(); i++) {
            int until = i < holes.size() ? symbols.start(holes.get(i)) : symbols.end(tree);
            if (until < at) {
                throw new Unmodelled();
            }
            String part = symbols.source.substring(at, until).replace("\r\n", "\n");
            parts.add(
                    captures || part.contains("//") ? part.replace("\n" + margin, "\n") : part.replaceAll("\\s+", " "));
            body.append(part);
            if (i < holes.size()) {
                body.append("input$").append(i);
                parameters.add("final " + Symbols.sourceText(steps.typeOf(inputs.get(i))) + " input$" + i);
                at = symbols.end(holes.get(i));
            }
        }
        boolean statement = !(tree instanceof ExpressionTree);
        String rest = Symbols.sourceText(symbols.text(type)) + " %" + parameters + body + (statement ? " }" : "; }");
        String method = methods.computeIfAbsent(rest, unused -> "caseharden$" + methods.size());
        return steps.add(
                "verbatim",
                type,
                inputs,
                "owner",
                symbols.binaryName(host),
                "method",
                method,
                "parts",
                parts,
                "captures",
                captures,
                "statement",
                statement,
                "looseness",
                looseness(tree),
                "throws",
                new ArrayList<>(thrown));
    }

    /** How loosely an expression binds, which decides where it needs parentheses. */
    private static int looseness(Tree tree) {
        switch (tree.getKind()) {
            case ARRAY_ACCESS:
            case MEMBER_SELECT:
            case METHOD_INVOCATION:
            case NEW_CLASS:
                return 0;
            case MULTIPLY:
            case DIVIDE:
                return 2;
            case PLUS:
            case MINUS:
                return 3;
            default:
                return 4;
        }
    }

    /** The declaration of a method, from its entry in {@link #methods}. */
    String declaration(Map.Entry<String, String> method) {
        int name = method.getKey().indexOf('%');
        String modifier = host.getKind().isInterface() ? "default " : "private ";
        return modifier
                + method.getKey().substring(0, name)
                + method.getValue()
                + method.getKey().substring(name + 1);
    }

    private String marginAt(int offset) {
        int start = symbols.source.lastIndexOf('\n', offset) + 1;
        int end = start;
        while (end < offset && Character.isWhitespace(symbols.source.charAt(end))) {
            end++;
        }
        return symbols.source.substring(start, end);
    }

    /** Finds the uses of outer locals and the checked exceptions, and refuses an assignment to an outer local. */
    private final class Scan extends TreeScanner<Void, Void> {
        final List<Tree> uses = new ArrayList<>();
        final Set<Object> thrown = new LinkedHashSet<>();
        private final Set<Element> declared = new HashSet<>();

        @Override
        public Void scan(Tree tree, Void unused) {
            if (tree instanceof VariableTree) {
                declared.add(symbols.element(tree));
            } else if (tree instanceof IdentifierTree && isOuterLocal(tree) && symbols.end(tree) >= 0) {
                uses.add(tree);
            } else if (isOuterLocal(assignedBy(tree))) {
                throw new Unmodelled();
            } else if (tree instanceof MethodInvocationTree || tree instanceof NewClassTree) {
                Element callee = symbols.element(tree);
                if (callee instanceof ExecutableElement) {
                    thrown.addAll(symbols.checked(((ExecutableElement) callee).getThrownTypes()));
                }
            }
            return super.scan(tree, unused);
        }

        @Override
        public Void visitClass(ClassTree tree, Void unused) {
            // javac adds a constructor to an anonymous class, which has no place in the source.
            for (Tree member : tree.getMembers()) {
                if (symbols.end(member) >= 0) {
                    scan(member, unused);
                }
            }
            return null;
        }

        private boolean isOuterLocal(Tree tree) {
            Element element = tree instanceof IdentifierTree ? symbols.element(tree) : null;
            return element instanceof VariableElement && !element.getKind().isField() && !declared.contains(element);
        }
    }

    /** The variable that an expression assigns or increments, or null. */
    static ExpressionTree assignedBy(Tree tree) {
        if (tree instanceof AssignmentTree) {
            return ((AssignmentTree) tree).getVariable();
        }
        if (tree instanceof CompoundAssignmentTree) {
            return ((CompoundAssignmentTree) tree).getVariable();
        }
        return tree instanceof UnaryTree && tree.getKind().name().endsWith("CREMENT")
                ? ((UnaryTree) tree).getExpression()
                : null;
    }
}
