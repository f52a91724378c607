package caseharden.compiler;

import static caseharden.protocol.JsonObjects.object;

import com.sun.source.tree.BlockTree;
import com.sun.source.tree.IdentifierTree;
import com.sun.source.tree.MemberSelectTree;
import com.sun.source.tree.MethodTree;
import com.sun.source.tree.Tree;
import com.sun.source.tree.TypeParameterTree;
import com.sun.source.util.TreePath;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import javax.lang.model.element.Element;
import javax.lang.model.element.ElementKind;
import javax.lang.model.element.Modifier;
import javax.lang.model.element.NestingKind;
import javax.lang.model.element.TypeElement;
import javax.lang.model.type.TypeMirror;

/** The lines that turn a stretch of statements into a package-private method, and call it. */
final class Extraction {
    private final Attributed file;
    private final Stretch stretch;
    private final MethodTree method;

    Extraction(Attributed file, Stretch stretch) {
        this.file = file;
        this.stretch = stretch;
        this.method = (MethodTree) stretch.method.getLeaf();
    }

    Map<String, Object> as(String name) throws Inextractable {
        stretch.refuseJumpsOut();
        Locals locals = new Locals(file, stretch);
        if (!file.startsItsLine(stretch.start())
                || !file.endsItsLine(stretch.end())
                || !file.endsItsLine(file.end(method))) {
            throw new Inextractable("it shares a line with other code");
        }
        List<String> arguments = new ArrayList<>();
        List<String> parameters = new ArrayList<>();
        for (Locals.Local input : locals.inputs) {
            arguments.add(input.name());
            parameters.add(input.type() + " " + input.name());
        }
        List<String> opening = new ArrayList<>();
        for (Locals.Local local : locals.unset) {
            opening.add(local.type() + " " + local.name() + ";");
        }

        String invocation = name + "(" + String.join(", ", arguments) + ");";
        String result = "void";
        List<String> call = new ArrayList<>();
        List<String> closing = new ArrayList<>();
        Locals.Local output = locals.output;
        if (output != null) {
            result = output.type();
            call.add((output.isDeclaredInside() ? result + " " : "") + output.name() + " = " + invocation);
            closing.add("return " + output.name() + ";");
        } else if (stretch.leaves() && !file.source(method.getReturnType()).matches("|void")) {
            result = file.source(method.getReturnType());
            call.add("return " + invocation);
        } else {
            call.add(invocation);
            if (stretch.leaves() && !stretch.endsTheMethod()) {
                call.add("return;");
            }
        }
        String signature = result + " " + name + "(" + String.join(", ", parameters) + ")" + throwsClause();
        int brace = file.start(method.getBody());
        Tree firstOfBody = method.getBody().getStatements().stream()
                .filter(it -> file.end(it) >= 0)
                .findFirst()
                .get();
        return object(
                "name", name,
                "first_line", firstLine(),
                "last_line", file.line(stretch.end() - 1),
                "body_line", file.line(file.start(firstOfBody)),
                "after_line", file.line(file.end(method) - 1),
                "brace_on_own_line", file.startsItsLine(brace),
                "call", call,
                "heading", (isStatic() ? "static " : "") + typeParameters(signature + opening) + signature,
                "opening", opening,
                "closing", closing);
    }

    /** The comments above the first statement go with it. */
    private long firstLine() {
        int start = stretch.start();
        Tree parent = stretch.first().getParentPath().getLeaf();
        if (parent instanceof BlockTree) {
            int before = file.start(parent) + 1;
            for (Tree sibling : ((BlockTree) parent).getStatements()) {
                before = file.end(sibling) <= start ? Math.max(before, file.end(sibling)) : before;
            }
            if (file.endsItsLine(before) && file.text.charAt(file.start(parent)) == '{') {
                start = file.text.indexOf('\n', before);
                while (Character.isWhitespace(file.text.charAt(start))) {
                    start++;
                }
            }
        }
        return file.line(start);
    }

    private String throwsClause() throws Inextractable {
        List<String> names = new ArrayList<>();
        for (TypeMirror type : Thrown.by(file, stretch.parts, stretch.inside)) {
            names.add(file.spell(type));
        }
        return names.isEmpty() ? "" : " throws " + String.join(", ", names);
    }

    /** All of the old method's, if the new one uses any. */
    private String typeParameters(String declarations) {
        String used = declarations + file.text.substring(stretch.start(), stretch.end());
        List<String> all = new ArrayList<>();
        boolean isUsed = false;
        for (TypeParameterTree parameter : method.getTypeParameters()) {
            all.add(file.source(parameter));
            isUsed |= Attributed.hasWord(used, parameter.getName());
        }
        return isUsed ? "<" + String.join(", ", all) + "> " : "";
    }

    /** Wherever it can be, since a test then needs no object. */
    private boolean isStatic() {
        if (method.getModifiers().getFlags().contains(Modifier.STATIC)) {
            return true;
        }
        TypeElement owner = (TypeElement) file.trees.getElement(stretch.method.getParentPath());
        return owner.getTypeParameters().isEmpty()
                && !isInner(owner)
                && stretch.parts.stream().noneMatch(this::needsThis);
    }

    private boolean needsThis(TreePath part) {
        Tree tree = part.getLeaf();
        if (tree instanceof MemberSelectTree) {
            return ((MemberSelectTree) tree).getIdentifier().toString().matches("this|super");
        }
        Element element = tree instanceof IdentifierTree ? file.trees.getElement(part) : null;
        if (element instanceof TypeElement) {
            return isInner((TypeElement) element);
        }
        return element != null
                && (element.getKind() == ElementKind.FIELD || element.getKind() == ElementKind.METHOD)
                && !element.getModifiers().contains(Modifier.STATIC);
    }

    private static boolean isInner(TypeElement type) {
        return type.getNestingKind() == NestingKind.MEMBER
                && !type.getModifiers().contains(Modifier.STATIC);
    }
}
