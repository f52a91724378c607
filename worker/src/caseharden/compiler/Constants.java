package caseharden.compiler;

import caseharden.protocol.Literals;
import com.sun.source.tree.BinaryTree;
import com.sun.source.tree.LiteralTree;
import com.sun.source.tree.ParenthesizedTree;
import com.sun.source.tree.Tree;
import com.sun.source.tree.TypeCastTree;
import com.sun.source.tree.UnaryTree;
import java.util.Locale;
import javax.lang.model.type.TypeMirror;

/** Folds literals with their signs, casts and concatenations into one value, which an amplifier can then change. */
final class Constants {
    private Constants() {}

    /** The value of an expression made of literals alone, or null. */
    static Object of(Tree tree, Symbols symbols) {
        switch (tree.getKind()) {
            case PARENTHESIZED:
                return of(((ParenthesizedTree) tree).getExpression(), symbols);
            case UNARY_MINUS:
                return negated(of(((UnaryTree) tree).getExpression(), symbols));
            case PLUS:
                Object right = of(((BinaryTree) tree).getRightOperand(), symbols);
                Object left = right == null ? null : of(((BinaryTree) tree).getLeftOperand(), symbols);
                return left != null && (left instanceof String || right instanceof String) ? "" + left + right : null;
            case TYPE_CAST:
                TypeMirror type = symbols.type(tree);
                return type.getKind().isPrimitive()
                        ? as(of(((TypeCastTree) tree).getExpression(), symbols), type)
                        : null;
            default:
                return tree instanceof LiteralTree ? ((LiteralTree) tree).getValue() : null;
        }
    }

    private static Object negated(Object value) {
        if (value instanceof Integer) {
            return -(Integer) value;
        }
        if (value instanceof Long) {
            return -(Long) value;
        }
        if (value instanceof Float) {
            return -(Float) value;
        }
        return value instanceof Double ? (Object) (-(Double) value) : null;
    }

    /** A value converted to a primitive type, as a cast would. Any other type leaves it alone. */
    static Object as(Object value, TypeMirror type) {
        if (value == null || !type.getKind().isPrimitive()) {
            return value;
        }
        return Literals.convert(value, type.getKind().name().toLowerCase(Locale.ROOT));
    }
}
