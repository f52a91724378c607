package caseharden.compiler;

import com.sun.source.tree.CatchTree;
import com.sun.source.tree.ClassTree;
import com.sun.source.tree.LambdaExpressionTree;
import com.sun.source.tree.MethodInvocationTree;
import com.sun.source.tree.NewClassTree;
import com.sun.source.tree.ThrowTree;
import com.sun.source.tree.Tree;
import com.sun.source.tree.TryTree;
import com.sun.source.tree.UnionTypeTree;
import com.sun.source.util.TreePath;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import javax.lang.model.element.Element;
import javax.lang.model.element.ExecutableElement;
import javax.lang.model.element.TypeElement;
import javax.lang.model.type.ExecutableType;
import javax.lang.model.type.TypeKind;
import javax.lang.model.type.TypeMirror;
import javax.lang.model.type.UnionType;
import javax.lang.model.util.ElementFilter;

/** The checked exceptions that may leave some statements. */
final class Thrown {
    private final Attributed file;
    private final Set<Tree> inside;
    private final List<TypeMirror> found = new ArrayList<>();

    private Thrown(Attributed file, Set<Tree> inside) {
        this.file = file;
        this.inside = inside;
    }

    /** @param parts all the trees of the statements, which {@code inside} has too */
    static List<TypeMirror> by(Attributed file, List<TreePath> parts, Set<Tree> inside) {
        Thrown thrown = new Thrown(file, inside);
        for (TreePath part : parts) {
            for (TypeMirror type : thrown.raisedBy(part)) {
                thrown.add(type, part);
            }
        }
        return thrown.found;
    }

    private List<? extends TypeMirror> raisedBy(TreePath path) {
        Tree tree = path.getLeaf();
        Tree parent = path.getParentPath().getLeaf();
        List<TypeMirror> raised = new ArrayList<>();
        if (tree instanceof MethodInvocationTree) {
            TypeMirror method = typeOf(path, ((MethodInvocationTree) tree).getMethodSelect());
            if (method != null && method.getKind() == TypeKind.EXECUTABLE) {
                raised.addAll(((ExecutableType) method).getThrownTypes());
            }
        } else if (tree instanceof NewClassTree && file.trees.getElement(path) instanceof ExecutableElement) {
            raised.addAll(((ExecutableElement) file.trees.getElement(path)).getThrownTypes());
        } else if (tree instanceof ThrowTree) {
            TypeMirror type = typeOf(path, ((ThrowTree) tree).getExpression());
            raised.addAll(type.getKind() == TypeKind.UNION ? ((UnionType) type).getAlternatives() : one(type));
        }
        if (parent instanceof TryTree && ((TryTree) parent).getResources().contains(tree)) {
            raised.addAll(raisedByClosing(file.trees.getTypeMirror(path)));
        }
        return raised;
    }

    private List<? extends TypeMirror> raisedByClosing(TypeMirror resource) {
        TypeElement type = (TypeElement) file.types.asElement(file.types.erasure(resource));
        ExecutableElement nearest = null;
        for (ExecutableElement method : ElementFilter.methodsIn(file.elements.getAllMembers(type))) {
            if (method.getSimpleName().contentEquals("close")
                    && method.getParameters().isEmpty()
                    && (nearest == null || file.types.isSubtype(ownerOf(method), ownerOf(nearest)))) {
                nearest = method;
            }
        }
        return nearest == null ? Collections.<TypeMirror>emptyList() : nearest.getThrownTypes();
    }

    private TypeMirror ownerOf(Element member) {
        return file.types.erasure(member.getEnclosingElement().asType());
    }

    private void add(TypeMirror type, TreePath origin) {
        boolean isUnchecked = isA(type, "java.lang.RuntimeException") || isA(type, "java.lang.Error");
        if (!isUnchecked && !isCaught(type, origin) && found.stream().noneMatch(it -> file.types.isSubtype(type, it))) {
            found.removeIf(it -> file.types.isSubtype(it, type));
            found.add(type);
        }
    }

    private boolean isA(TypeMirror type, String name) {
        return file.types.isSubtype(type, file.elements.getTypeElement(name).asType());
    }

    /** What a lambda or a class inside the statements throws is not thrown by them. */
    private boolean isCaught(TypeMirror type, TreePath origin) {
        for (TreePath path = origin; inside.contains(path.getParentPath().getLeaf()); path = path.getParentPath()) {
            Tree around = path.getParentPath().getLeaf();
            if (around instanceof LambdaExpressionTree || around instanceof ClassTree) {
                return true;
            }
            if (!(around instanceof TryTree)
                    || path.getLeaf() instanceof CatchTree
                    || path.getLeaf() == ((TryTree) around).getFinallyBlock()) {
                continue;
            }
            for (CatchTree each : ((TryTree) around).getCatches()) {
                Tree caught = each.getParameter().getType();
                List<? extends Tree> names =
                        caught instanceof UnionTypeTree ? ((UnionTypeTree) caught).getTypeAlternatives() : one(caught);
                for (Tree name : names) {
                    if (file.types.isSubtype(type, typeOf(path, name))) {
                        return true;
                    }
                }
            }
        }
        return false;
    }

    private TypeMirror typeOf(TreePath near, Tree tree) {
        return file.trees.getTypeMirror(new TreePath(near, tree));
    }

    private static <T> List<T> one(T item) {
        return Collections.singletonList(item);
    }
}
