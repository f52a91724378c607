package caseharden.compiler;

import com.sun.source.tree.BlockTree;
import com.sun.source.tree.CompilationUnitTree;
import com.sun.source.tree.IfTree;
import com.sun.source.tree.ImportTree;
import com.sun.source.tree.StatementTree;
import com.sun.source.tree.SynchronizedTree;
import com.sun.source.tree.Tree;
import com.sun.source.tree.TryTree;
import com.sun.source.util.JavacTask;
import com.sun.source.util.TreePath;
import com.sun.source.util.TreePathScanner;
import com.sun.source.util.Trees;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.lang.model.type.TypeMirror;
import javax.lang.model.util.Elements;
import javax.lang.model.util.Types;

/** A file whose types javac has worked out, and the questions that extracting a method asks of it. */
final class Attributed {
    private static final Pattern QUALIFIED = Pattern.compile("((?:\\p{javaLowerCase}[\\w$]*\\.)+)([\\p{L}\\w$]+)");

    final Trees trees;
    final Types types;
    final Elements elements;
    final CompilationUnitTree unit;
    final String text;

    Attributed(JavacTask task, CompilationUnitTree unit, String text) {
        this.trees = Trees.instance(task);
        this.types = task.getTypes();
        this.elements = task.getElements();
        this.unit = unit;
        this.text = text;
    }

    int start(Tree tree) {
        return (int) trees.getSourcePositions().getStartPosition(unit, tree);
    }

    /** Negative for what the compiler added. */
    int end(Tree tree) {
        return (int) trees.getSourcePositions().getEndPosition(unit, tree);
    }

    long line(int position) {
        return unit.getLineMap().getLineNumber(position);
    }

    /** Empty for what the compiler added. */
    String source(Tree tree) {
        return tree == null || start(tree) < 0 || end(tree) < start(tree) ? "" : text.substring(start(tree), end(tree));
    }

    boolean startsItsLine(int position) {
        return text.substring(text.lastIndexOf('\n', position - 1) + 1, position).trim().isEmpty();
    }

    boolean endsItsLine(int position) {
        int end = text.indexOf('\n', position);
        String rest = text.substring(position, end < 0 ? text.length() : end).trim();
        return end >= 0 && (rest.isEmpty() || rest.startsWith("//"));
    }

    /** The tree and all that it holds, in the order of the source. */
    static List<TreePath> all(TreePath root) {
        List<TreePath> found = new ArrayList<>();
        found.add(root);
        new TreePathScanner<Void, Void>() {
            @Override
            public Void scan(Tree tree, Void nothing) {
                if (tree != null && tree != root.getLeaf()) {
                    found.add(new TreePath(getCurrentPath(), tree));
                }
                return super.scan(tree, nothing);
            }
        }.scan(root, null);
        return found;
    }

    /** Whether it surely ends in a return or a throw. */
    static boolean leaves(StatementTree statement) {
        switch (statement == null ? Tree.Kind.EMPTY_STATEMENT : statement.getKind()) {
            case RETURN:
            case THROW:
                return true;
            case BLOCK:
                List<? extends StatementTree> parts = ((BlockTree) statement).getStatements();
                return !parts.isEmpty() && leaves(parts.get(parts.size() - 1));
            case IF:
                IfTree choice = (IfTree) statement;
                return leaves(choice.getThenStatement()) && leaves(choice.getElseStatement());
            case SYNCHRONIZED:
                return leaves(((SynchronizedTree) statement).getBlock());
            case TRY:
                return leaves(((TryTree) statement).getBlock()) && catchesLeave((TryTree) statement);
            default:
                return false;
        }
    }

    static boolean catchesLeave(TryTree attempt) {
        return attempt.getCatches().stream().allMatch(each -> leaves(each.getBlock()));
    }

    static boolean hasWord(String text, CharSequence word) {
        return Pattern.compile("(?<![\\w$])" + Pattern.quote(word.toString()) + "(?![\\w$])")
                .matcher(text)
                .find();
    }

    /** As this file would write it. */
    String spell(TypeMirror type) throws Inextractable {
        String full = type.toString();
        if (full.contains("capture#") || full.contains("<anonymous") || full.contains("&")) {
            throw new Inextractable("it uses a value whose type cannot be written");
        }
        StringBuffer spelt = new StringBuffer();
        Matcher names = QUALIFIED.matcher(full);
        while (names.find()) {
            boolean isKnown = names.group(1).equals("java.lang.") || names.group(1).equals(unit.getPackageName() + ".");
            for (ImportTree each : unit.getImports()) {
                String imported = each.getQualifiedIdentifier().toString();
                isKnown |= imported.equals(names.group()) || imported.equals(names.group(1) + "*");
            }
            names.appendReplacement(spelt, Matcher.quoteReplacement(names.group(isKnown ? 2 : 0)));
        }
        return names.appendTail(spelt).toString().replaceAll(",(?! )", ", ");
    }
}
