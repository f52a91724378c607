//! The calls whose results no search can steer. `docs/blocked.md` lists them for users.

use crate::map::graph::BarrierKind::{self, *};

pub struct Source {
    pub kind: BarrierKind,
    /// Whether it throws unless the world, or its input, is as no search can make it.
    pub fails: bool,
    /// Internal names, between spaces.
    owners: &'static str,
    /// Between spaces. A star at the end of one stands for any text.
    methods: &'static str,
}

const fn giving(kind: BarrierKind, owners: &'static str, methods: &'static str) -> Source {
    Source {
        kind,
        fails: false,
        owners,
        methods,
    }
}

const fn failing(kind: BarrierKind, owners: &'static str, methods: &'static str) -> Source {
    Source {
        fails: true,
        ..giving(kind, owners, methods)
    }
}

#[rustfmt::skip]
const SOURCES: &[Source] = &[
    giving(Digest, "java/security/MessageDigest", "digest"),
    giving(Digest, "javax/crypto/SecretKeyFactory", "generateSecret"),
    giving(Digest, "org/apache/commons/codec/digest/DigestUtils org/springframework/util/DigestUtils", "digest* md2* md5* sha*"),
    giving(Digest, "com/google/common/hash/HashFunction com/google/common/hash/Hasher", "hash hashBytes hashString hashUnencodedChars"),
    giving(Digest, "org/mindrot/jbcrypt/BCrypt org/springframework/security/crypto/bcrypt/BCrypt", "checkpw hashpw"),
    giving(Digest, "org/springframework/security/crypto/password/PasswordEncoder \
        org/springframework/security/crypto/bcrypt/BCryptPasswordEncoder", "encode matches"),
    giving(Digest, "de/mkammerer/argon2/Argon2", "hash verify"),

    giving(Signature, "java/security/Signature", "sign verify"),
    giving(Signature, "javax/crypto/Mac javax/crypto/Cipher", "doFinal"),
    giving(Signature, "org/apache/commons/codec/digest/HmacUtils", "hmac*"),
    giving(Signature, "com/nimbusds/jose/JWSObject com/nimbusds/jwt/SignedJWT", "verify"),
    failing(Signature, "java/security/cert/Certificate java/security/cert/X509Certificate", "verify"),
    failing(Signature, "io/jsonwebtoken/JwtParser", "parseClaimsJws parseSignedClaims"),
    failing(Signature, "com/auth0/jwt/JWTVerifier com/auth0/jwt/interfaces/JWTVerifier", "verify"),

    failing(Network, "java/net/URL", "openStream getContent"),
    failing(Network, "java/net/URLConnection java/net/HttpURLConnection javax/net/ssl/HttpsURLConnection",
        "connect getContent getInputStream getOutputStream getResponseCode getResponseMessage"),
    failing(Network, "java/net/Socket javax/net/ssl/SSLSocket", "connect getInputStream getOutputStream"),
    failing(Network, "java/net/ServerSocket java/net/DatagramSocket", "accept receive"),
    failing(Network, "java/net/http/HttpClient", "send"),
    giving(Network, "java/net/http/HttpClient", "sendAsync"),
    failing(Network, "okhttp3/Call retrofit2/Call", "execute"),
    failing(Network, "org/apache/http/client/HttpClient org/apache/http/impl/client/CloseableHttpClient \
        org/apache/hc/client5/http/classic/HttpClient org/apache/hc/client5/http/impl/classic/CloseableHttpClient", "execute*"),
    failing(Network, "org/springframework/web/client/RestTemplate org/springframework/web/client/RestOperations",
        "delete exchange execute getFor* headFor* patchFor* postFor* put"),
    failing(Network, "org/springframework/web/client/RestClient$ResponseSpec", "body toBodilessEntity toEntity"),
    giving(Network, "org/springframework/web/reactive/function/client/WebClient$ResponseSpec", "bodyTo* to*"),

    failing(File, "java/io/FileInputStream java/io/FileReader java/util/zip/ZipFile java/util/jar/JarFile", "<init>"),
    giving(File, "java/io/File", "canRead exists isDirectory isFile lastModified length list listFiles"),
    giving(File, "java/nio/file/Files", "exists isDirectory isReadable isRegularFile notExists"),
    failing(File, "java/nio/file/Files",
        "getLastModifiedTime lines list newBufferedReader newDirectoryStream newInputStream read* size walk"),
    failing(File, "org/apache/commons/io/FileUtils", "lineIterator openInputStream read*"),
    failing(File, "kotlin/io/FilesKt", "readBytes* readLines* readText*"),
];

/// The internal names of the classes that have any.
pub fn owners() -> impl Iterator<Item = &'static str> {
    SOURCES.iter().flat_map(|it| it.owners.split(' '))
}

pub fn find(owner: &str, method: &str) -> Option<&'static Source> {
    let fits = |name: &str| match name.strip_suffix('*') {
        Some(start) => method.starts_with(start),
        None => method == name,
    };
    SOURCES.iter().find(|source| {
        source.owners.split(' ').any(|it| it == owner) && source.methods.split(' ').any(fits)
    })
}

/// What a method answers about a value that nobody could choose: `true` stands for all but zero.
pub fn usual_answer(method: &str) -> Option<bool> {
    let name = method.to_ascii_lowercase();
    let has = |words: &str| words.split(' ').any(|it| name.contains(it));
    if name.starts_with("not") || has("compare mismatch notequal") {
        Some(true)
    } else {
        has("equal match contains startswith endswith").then_some(false)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_manual_names_every_class() {
        let manual = include_str!("../../../../docs/blocked.md");
        for owner in owners() {
            let name = owner.rsplit('/').next().unwrap().split('$').next().unwrap();
            assert!(manual.contains(&format!("`{name}")), "{owner:?}");
        }
    }
}
