// AssemblyScript names an import's module after its file, and OPA's ABI has them in `env`.
export declare function opa_builtin0(id: i32, context: i32): i32;
export declare function opa_builtin1(id: i32, context: i32, argument: i32): i32;
