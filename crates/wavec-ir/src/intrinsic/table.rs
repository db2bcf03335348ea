//! One row for each intrinsic that wavec knows.
//!
//! Rows that are alike stand together, under their lowering, their effect and their traits. A name that ends in `*` stands
//! for a family, whose lowering reads the rest of the name. Of two families that fit, the first counts.

intrinsics! {
    // Arithmetic that is one instruction.
    Arithmetic, Pure, SPECULATABLE | CHEAP {
        Fabs "fabs", Fma "fma", Fmuladd "fmuladd", Smin "smin", Smax "smax", Umin "umin", Umax "umax", Minnum "minnum",
        Maxnum "maxnum",
    }

    // Integers.
    Arithmetic, Pure, SPECULATABLE {
        Abs "abs", Ctpop "ctpop", Ctlz "ctlz", Cttz "cttz", Bswap "bswap", Bitreverse "bitreverse", Fshl "fshl",
        Fshr "fshr", Clmul "clmul", Scmp "scmp", Ucmp "ucmp", SaddSat "sadd.sat", UaddSat "uadd.sat",
        SsubSat "ssub.sat", UsubSat "usub.sat", SshlSat "sshl.sat", UshlSat "ushl.sat", SmulFix "smul.fix",
        UmulFix "umul.fix", SmulFixSat "smul.fix.sat", UmulFixSat "umul.fix.sat",
        SaddWithOverflow "sadd.with.overflow", UaddWithOverflow "uadd.with.overflow",
        SsubWithOverflow "ssub.with.overflow", UsubWithOverflow "usub.with.overflow",
        SmulWithOverflow "smul.with.overflow", UmulWithOverflow "umul.with.overflow",
    }

    // These may divide by zero.
    Arithmetic, Pure, NONE {
        SdivFix "sdiv.fix", UdivFix "udiv.fix", SdivFixSat "sdiv.fix.sat", UdivFixSat "udiv.fix.sat",
    }

    // Floats. Those from `tan` on need the device library.
    Arithmetic, Pure, SPECULATABLE {
        Floor "floor", Ceil "ceil", Trunc "trunc", Rint "rint", Nearbyint "nearbyint", Roundeven "roundeven",
        Round "round", Canonicalize "canonicalize", Copysign "copysign", Minimumnum "minimumnum",
        Maximumnum "maximumnum", Minimum "minimum", Maximum "maximum", Sqrt "sqrt", Exp "exp", Exp2 "exp2",
        Exp10 "exp10", Log "log", Log2 "log2", Log10 "log10", Sin "sin", Cos "cos", Sincos "sincos", Modf "modf",
        Pow "pow", Powi "powi", Ldexp "ldexp", Frexp "frexp", IsFpclass "is.fpclass", FptruncRound "fptrunc.round",
        FptosiSat "fptosi.sat", FptouiSat "fptoui.sat", Lround "lround", Llround "llround", Lrint "lrint",
        Llrint "llrint", ArithmeticFence "arithmetic.fence", Tan "tan", Asin "asin", Acos "acos", Atan "atan",
        Atan2 "atan2", Sinh "sinh", Cosh "cosh", Tanh "tanh", Sincospi "sincospi",
    }

    // Notes to an optimiser.
    Nothing, Marker, NONE {
        LifetimeStart "lifetime.start", LifetimeEnd "lifetime.end", Assume "assume",
        ExperimentalNoaliasScopeDecl "experimental.noalias.scope.decl",
    }
    Nothing, Pure, SPECULATABLE {
        Donothing "donothing", DbgFamily "dbg.*",
    }
    Nothing, Memory, NONE {
        Sideeffect "sideeffect", Prefetch "prefetch", VaEnd "va_end", FakeUse "fake.use",
        VarAnnotation "var.annotation", CodeviewAnnotation "codeview.annotation", Pcmarker "pcmarker",
        Pseudoprobe "pseudoprobe", InvariantEnd "invariant.end",
        IglpOpt "amdgcn.iglp.opt", Unreachable "amdgcn.unreachable",
    }
    Nothing, Pure, CONVERGENT {
        ExperimentalConvergenceAnchor "experimental.convergence.anchor",
        ExperimentalConvergenceLoop "experimental.convergence.loop",
    }
    Nothing, Pure, CONVERGENT | TIED_TO_FRAME {
        ExperimentalConvergenceEntry "experimental.convergence.entry",
    }
    General, Pure, SPECULATABLE {
        Objectsize "objectsize", Ptrmask "ptrmask", StripInvariantGroup "strip.invariant.group",
        ThreadlocalAddress "threadlocal.address",
    }
    General, Pure, NONE {
        Expect "expect", ExpectWithProbability "expect.with.probability",
    }
    General, Pure, CONVERGENT {
        IsConstant "is.constant",
    }
    General, Pure, TIED_TO_FRAME {
        Returnaddress "returnaddress", Frameaddress "frameaddress",
    }
    General, Memory, NONE {
        InvariantStart "invariant.start", GetDynamicAreaOffset "get.dynamic.area.offset", SsaCopy "ssa.copy",
        Annotation "annotation", PtrAnnotation "ptr.annotation", LaunderInvariantGroup "launder.invariant.group",
        Trap "trap", Ubsantrap "ubsantrap", Debugtrap "debugtrap", Memcpy "memcpy", MemcpyInline "memcpy.inline",
        Memmove "memmove", Memset "memset", MemsetInline "memset.inline",
        ExperimentalMemsetPattern "experimental.memset.pattern", LoadRelative "load.relative", VaStart "va_start",
        VaCopy "va_copy", Stacksave "stacksave", Stackaddress "stackaddress", Stackrestore "stackrestore",
        ReadRegister "read_register", ReadVolatileRegister "read_volatile_register", WriteRegister "write_register",
    }
    Environment, Memory, UNIFORM {
        Readcyclecounter "readcyclecounter", Readsteadycounter "readsteadycounter", GetRounding "get.rounding",
        GetFpmode "get.fpmode", GetFpenv "get.fpenv",
    }
    Environment, Memory, NONE {
        SetRounding "set.rounding", SetFpmode "set.fpmode", SetFpenv "set.fpenv",
    }

    // Vectors.
    Masked, Memory, NONE {
        MaskedFamily "masked.*",
    }
    Predicated, Memory, NONE {
        VpFamily "vp.*", ExperimentalVpFamily "experimental.vp.*",
    }
    Histogram, Memory, NONE {
        ExperimentalVectorHistogramFamily "experimental.vector.histogram.*",
    }
    Vector, Pure, SPECULATABLE {
        VectorFamily "vector.*", ExperimentalVectorFamily "experimental.vector.*",
    }
    LoopMask, Pure, NONE {
        GetActiveLaneMask "get.active.lane.mask", ExperimentalGetVectorLength "experimental.get.vector.length",
        ExperimentalCttzElts "experimental.cttz.elts", LoopDependenceRawMask "loop.dependence.raw.mask",
        LoopDependenceWarMask "loop.dependence.war.mask",
    }

    // What a wave is started with.
    Dispatch, Pure, SPECULATABLE {
        WorkitemIdX "amdgcn.workitem.id.x", WorkitemIdY "amdgcn.workitem.id.y", WorkitemIdZ "amdgcn.workitem.id.z",
        IsShared "amdgcn.is.shared", IsPrivate "amdgcn.is.private",
        AddrspacecastNonnull "amdgcn.addrspacecast.nonnull",
    }
    Dispatch, Pure, SPECULATABLE | UNIFORM {
        WorkgroupIdX "amdgcn.workgroup.id.x", WorkgroupIdY "amdgcn.workgroup.id.y",
        WorkgroupIdZ "amdgcn.workgroup.id.z", DispatchPtr "amdgcn.dispatch.ptr", QueuePtr "amdgcn.queue.ptr",
        DispatchId "amdgcn.dispatch.id", ImplicitargPtr "amdgcn.implicitarg.ptr",
        KernargSegmentPtr "amdgcn.kernarg.segment.ptr", Wavefrontsize "amdgcn.wavefrontsize",
        Groupstaticsize "amdgcn.groupstaticsize", WaveId "amdgcn.wave.id",
        ClusterIdFamily "amdgcn.cluster.id.*", ClusterWorkgroupFamily "amdgcn.cluster.workgroup.*",
    }

    // Across lanes.
    Lanes, Pure, CONVERGENT | UNIFORM {
        Readfirstlane "amdgcn.readfirstlane", Readlane "amdgcn.readlane", Ballot "amdgcn.ballot", Icmp "amdgcn.icmp",
        Fcmp "amdgcn.fcmp", WaveReduceFamily "amdgcn.wave.reduce.*",
    }
    Lanes, Pure, CONVERGENT {
        Writelane "amdgcn.writelane", UpdateDpp "amdgcn.update.dpp", MovDpp "amdgcn.mov.dpp",
        MovDpp8 "amdgcn.mov.dpp8", Permlane16 "amdgcn.permlane16", Permlanex16 "amdgcn.permlanex16",
        Permlane16Var "amdgcn.permlane16.var", Permlanex16Var "amdgcn.permlanex16.var", Permlane64 "amdgcn.permlane64",
        Permlane16Swap "amdgcn.permlane16.swap", Permlane32Swap "amdgcn.permlane32.swap",
        StrictWwm "amdgcn.strict.wwm", Wwm "amdgcn.wwm", SetInactive "amdgcn.set.inactive",
        DsBpermute "amdgcn.ds.bpermute", DsPermute "amdgcn.ds.permute", DsBpermuteFiB32 "amdgcn.ds.bpermute.fi.b32",
        DsSwizzle "amdgcn.ds.swizzle", WaveShuffle "amdgcn.wave.shuffle", WqmVote "amdgcn.wqm.vote",
        InverseBallot "amdgcn.inverse.ballot",
    }
    Lanes, Pure, NONE {
        MbcntLo "amdgcn.mbcnt.lo", MbcntHi "amdgcn.mbcnt.hi", Softwqm "amdgcn.softwqm", PsLive "amdgcn.ps.live",
    }
    Lanes, Memory, CONVERGENT {
        LiveMask "amdgcn.live.mask", DsReadTrFamily "amdgcn.ds.read.tr*",
    }
    Matrix, Pure, CONVERGENT {
        MfmaFamily "amdgcn.mfma.*", SmfmacFamily "amdgcn.smfmac.*", WmmaFamily "amdgcn.wmma.*",
        SwmmacFamily "amdgcn.swmmac.*", CvtScalePkFamily "amdgcn.cvt.scale.pk*",
    }

    // Between waves. A barrier touches no memory itself, but orders it.
    Synchronisation, Memory, CONVERGENT {
        WaveBarrier "amdgcn.wave.barrier", SBarrier "amdgcn.s.barrier", SBarrierSignal "amdgcn.s.barrier.signal",
        SBarrierWait "amdgcn.s.barrier.wait", SBarrierSignalIsfirst "amdgcn.s.barrier.signal.isfirst",
        SBarrierLeave "amdgcn.s.barrier.leave", SGetBarrierState "amdgcn.s.get.barrier.state",
        SGetNamedBarrierState "amdgcn.s.get.named.barrier.state", SBarrierJoin "amdgcn.s.barrier.join",
        SBarrierInit "amdgcn.s.barrier.init", SBarrierSignalVar "amdgcn.s.barrier.signal.var",
        DsAppend "amdgcn.ds.append", DsConsume "amdgcn.ds.consume", DsGwsFamily "amdgcn.ds.gws.*",
        DsAtomicBarrierArriveRtnB64 "amdgcn.ds.atomic.barrier.arrive.rtn.b64",
        DsAtomicAsyncBarrierArriveB64 "amdgcn.ds.atomic.async.barrier.arrive.b64",
    }
    Control, Memory, NONE {
        SchedBarrier "amdgcn.sched.barrier", SchedGroupBarrier "amdgcn.sched.group.barrier",
        Asyncmark "amdgcn.asyncmark", WaitAsyncmark "amdgcn.wait.asyncmark", Endpgm "amdgcn.endpgm",
        SMemtime "amdgcn.s.memtime", SMemrealtime "amdgcn.s.memrealtime",
    }

    // Buffers.
    Buffer, Pure, SPECULATABLE {
        MakeBufferRsrc "amdgcn.make.buffer.rsrc",
    }
    Buffer, Pure, NONE {
        SBufferLoad "amdgcn.s.buffer.load",
    }
    Buffer, Memory, CONVERGENT {
        GlobalLoadTrB64 "amdgcn.global.load.tr.b64", GlobalLoadTrB128 "amdgcn.global.load.tr.b128",
        GlobalLoadTr4B64 "amdgcn.global.load.tr4.b64", GlobalLoadTr6B96 "amdgcn.global.load.tr6.b96",
        DsLoadTrFamily "amdgcn.ds.load.tr*", TensorFamily "amdgcn.tensor.*", ClusterLoadFamily "amdgcn.cluster.load.*",
    }
    Buffer, Memory, NONE {
        GlobalLoadLds "amdgcn.global.load.lds", GlobalLoadAsyncLds "amdgcn.global.load.async.lds",
        LoadToLds "amdgcn.load.to.lds", LoadAsyncToLds "amdgcn.load.async.to.lds", RawFamily "amdgcn.raw.*",
        StructFamily "amdgcn.struct.*", GlobalLoadAsyncToLdsFamily "amdgcn.global.load.async.to.lds.*",
        GlobalStoreAsyncFromLdsFamily "amdgcn.global.store.async.from.lds.*",
    }

    // A few instructions each.
    Sequence, Pure, SPECULATABLE {
        MulU24 "amdgcn.mul.u24", MulI24 "amdgcn.mul.i24", Class "amdgcn.class", FrexpExp "amdgcn.frexp.exp",
        DivFmas "amdgcn.div.fmas", DivScale "amdgcn.div.scale", RsqClamp "amdgcn.rsq.clamp",
        FdivFast "amdgcn.fdiv.fast", CvtScalef32Pk8Family "amdgcn.cvt.scalef32.pk8.*",
        CvtScalef32Pk16Family "amdgcn.cvt.scalef32.pk16.*", CvtScalef32SrPk8Family "amdgcn.cvt.scalef32.sr.pk8.*",
        CvtScalef32SrPk16Family "amdgcn.cvt.scalef32.sr.pk16.*",
    }

    // One instruction each.
    Instruction, Pure, SPECULATABLE {
        Rcp "amdgcn.rcp", Rsq "amdgcn.rsq", HardwareSqrt "amdgcn.sqrt", FrexpMant "amdgcn.frexp.mant",
        DivFixup "amdgcn.div.fixup", HardwareExp2 "amdgcn.exp2", HardwareLog "amdgcn.log", HardwareSin "amdgcn.sin",
        HardwareCos "amdgcn.cos", Fmed3 "amdgcn.fmed3", FmadFtz "amdgcn.fmad.ftz", Fract "amdgcn.fract",
        TrigPreop "amdgcn.trig.preop", FmulLegacy "amdgcn.fmul.legacy", FmaLegacy "amdgcn.fma.legacy",
        Cubeid "amdgcn.cubeid", Cubema "amdgcn.cubema", Cubesc "amdgcn.cubesc", Cubetc "amdgcn.cubetc",
        Perm "amdgcn.perm", Alignbyte "amdgcn.alignbyte", Lerp "amdgcn.lerp", Ubfe "amdgcn.ubfe", Sbfe "amdgcn.sbfe",
        Sffbh "amdgcn.sffbh", MulhiU24 "amdgcn.mulhi.u24", MulhiI24 "amdgcn.mulhi.i24", PrngB32 "amdgcn.prng.b32",
        SadU8 "amdgcn.sad.u8", SadHiU8 "amdgcn.sad.hi.u8", SadU16 "amdgcn.sad.u16", MsadU8 "amdgcn.msad.u8",
        QsadPkU16U8 "amdgcn.qsad.pk.u16.u8", MqsadPkU16U8 "amdgcn.mqsad.pk.u16.u8", MqsadU32U8 "amdgcn.mqsad.u32.u8",
        AshrPkI8I32 "amdgcn.ashr.pk.i8.i32", AshrPkU8I32 "amdgcn.ashr.pk.u8.i32", Bitop3 "amdgcn.bitop3",
        Fdot2 "amdgcn.fdot2", Fdot2F32Bf16 "amdgcn.fdot2.f32.bf16", Fdot2cF32Bf16 "amdgcn.fdot2c.f32.bf16",
        Sdot2 "amdgcn.sdot2", Udot2 "amdgcn.udot2", Udot4 "amdgcn.udot4", Udot8 "amdgcn.udot8", Sdot4 "amdgcn.sdot4",
        Sdot8 "amdgcn.sdot8", Sudot4 "amdgcn.sudot4", Sudot8 "amdgcn.sudot8", Fdot2F16F16 "amdgcn.fdot2.f16.f16",
        Fdot2Bf16Bf16 "amdgcn.fdot2.bf16.bf16", Dot4F32Fp8Fp8 "amdgcn.dot4.f32.fp8.fp8",
        Dot4F32Fp8Bf8 "amdgcn.dot4.f32.fp8.bf8", Dot4F32Bf8Fp8 "amdgcn.dot4.f32.bf8.fp8",
        Dot4F32Bf8Bf8 "amdgcn.dot4.f32.bf8.bf8", CvtOffF32I4 "amdgcn.cvt.off.f32.i4",
        CvtPkU8F32 "amdgcn.cvt.pk.u8.f32", CvtPkrtz "amdgcn.cvt.pkrtz", CvtPknormI16 "amdgcn.cvt.pknorm.i16",
        CvtPknormU16 "amdgcn.cvt.pknorm.u16", CvtPkI16 "amdgcn.cvt.pk.i16", CvtPkU16 "amdgcn.cvt.pk.u16",
        CvtF32Fp8 "amdgcn.cvt.f32.fp8", CvtF32Bf8 "amdgcn.cvt.f32.bf8", CvtPkF32Fp8 "amdgcn.cvt.pk.f32.fp8",
        CvtPkF32Bf8 "amdgcn.cvt.pk.f32.bf8", CvtPkFp8F32 "amdgcn.cvt.pk.fp8.f32", CvtPkBf8F32 "amdgcn.cvt.pk.bf8.f32",
        CvtSrFp8F32 "amdgcn.cvt.sr.fp8.f32", CvtSrBf8F32 "amdgcn.cvt.sr.bf8.f32", CvtSrF16F32 "amdgcn.cvt.sr.f16.f32",
        CvtSrBf16F32 "amdgcn.cvt.sr.bf16.f32", CvtScalef32F32Fp8 "amdgcn.cvt.scalef32.f32.fp8",
        CvtScalef32F32Bf8 "amdgcn.cvt.scalef32.f32.bf8", CvtScalef32F16Fp8 "amdgcn.cvt.scalef32.f16.fp8",
        CvtScalef32F16Bf8 "amdgcn.cvt.scalef32.f16.bf8", CvtScalef32PkF32Fp8 "amdgcn.cvt.scalef32.pk.f32.fp8",
        CvtScalef32PkF32Bf8 "amdgcn.cvt.scalef32.pk.f32.bf8", CvtScalef32PkF32Fp4 "amdgcn.cvt.scalef32.pk.f32.fp4",
        CvtScalef32Pk32F32Fp6 "amdgcn.cvt.scalef32.pk32.f32.fp6",
        CvtScalef32Pk32F32Bf6 "amdgcn.cvt.scalef32.pk32.f32.bf6", CvtScalef32PkF16Fp8 "amdgcn.cvt.scalef32.pk.f16.fp8",
        CvtScalef32PkF16Bf8 "amdgcn.cvt.scalef32.pk.f16.bf8", CvtScalef32PkF16Fp4 "amdgcn.cvt.scalef32.pk.f16.fp4",
        CvtScalef32Pk32F16Fp6 "amdgcn.cvt.scalef32.pk32.f16.fp6",
        CvtScalef32Pk32F16Bf6 "amdgcn.cvt.scalef32.pk32.f16.bf6",
        CvtScalef32PkBf16Fp8 "amdgcn.cvt.scalef32.pk.bf16.fp8", CvtScalef32PkBf16Bf8 "amdgcn.cvt.scalef32.pk.bf16.bf8",
        CvtScalef32PkBf16Fp4 "amdgcn.cvt.scalef32.pk.bf16.fp4",
        CvtScalef32Pk32Bf16Fp6 "amdgcn.cvt.scalef32.pk32.bf16.fp6",
        CvtScalef32Pk32Bf16Bf6 "amdgcn.cvt.scalef32.pk32.bf16.bf6",
        CvtScalef32PkFp8F32 "amdgcn.cvt.scalef32.pk.fp8.f32", CvtScalef32PkBf8F32 "amdgcn.cvt.scalef32.pk.bf8.f32",
        CvtScalef32PkFp4F32 "amdgcn.cvt.scalef32.pk.fp4.f32",
        CvtScalef322xpk16Fp6F32 "amdgcn.cvt.scalef32.2xpk16.fp6.f32",
        CvtScalef322xpk16Bf6F32 "amdgcn.cvt.scalef32.2xpk16.bf6.f32",
        CvtScalef32PkFp8F16 "amdgcn.cvt.scalef32.pk.fp8.f16", CvtScalef32PkBf8F16 "amdgcn.cvt.scalef32.pk.bf8.f16",
        CvtScalef32PkFp4F16 "amdgcn.cvt.scalef32.pk.fp4.f16", CvtScalef32Pk32Fp6F16 "amdgcn.cvt.scalef32.pk32.fp6.f16",
        CvtScalef32Pk32Bf6F16 "amdgcn.cvt.scalef32.pk32.bf6.f16",
        CvtScalef32PkFp8Bf16 "amdgcn.cvt.scalef32.pk.fp8.bf16", CvtScalef32PkBf8Bf16 "amdgcn.cvt.scalef32.pk.bf8.bf16",
        CvtScalef32PkFp4Bf16 "amdgcn.cvt.scalef32.pk.fp4.bf16",
        CvtScalef32Pk32Fp6Bf16 "amdgcn.cvt.scalef32.pk32.fp6.bf16",
        CvtScalef32Pk32Bf6Bf16 "amdgcn.cvt.scalef32.pk32.bf6.bf16",
        CvtScalef32SrFp8F32 "amdgcn.cvt.scalef32.sr.fp8.f32", CvtScalef32SrBf8F32 "amdgcn.cvt.scalef32.sr.bf8.f32",
        CvtScalef32SrPkFp4F32 "amdgcn.cvt.scalef32.sr.pk.fp4.f32",
        CvtScalef32SrPk32Fp6F32 "amdgcn.cvt.scalef32.sr.pk32.fp6.f32",
        CvtScalef32SrPk32Bf6F32 "amdgcn.cvt.scalef32.sr.pk32.bf6.f32",
        CvtScalef32SrFp8F16 "amdgcn.cvt.scalef32.sr.fp8.f16", CvtScalef32SrBf8F16 "amdgcn.cvt.scalef32.sr.bf8.f16",
        CvtScalef32SrPkFp4F16 "amdgcn.cvt.scalef32.sr.pk.fp4.f16",
        CvtScalef32SrPk32Fp6F16 "amdgcn.cvt.scalef32.sr.pk32.fp6.f16",
        CvtScalef32SrPk32Bf6F16 "amdgcn.cvt.scalef32.sr.pk32.bf6.f16",
        CvtScalef32SrFp8Bf16 "amdgcn.cvt.scalef32.sr.fp8.bf16", CvtScalef32SrBf8Bf16 "amdgcn.cvt.scalef32.sr.bf8.bf16",
        CvtScalef32SrPkFp4Bf16 "amdgcn.cvt.scalef32.sr.pk.fp4.bf16",
        CvtScalef32SrPk32Fp6Bf16 "amdgcn.cvt.scalef32.sr.pk32.fp6.bf16",
        CvtScalef32SrPk32Bf6Bf16 "amdgcn.cvt.scalef32.sr.pk32.bf6.bf16",
        HardwareTanh "amdgcn.tanh",
    }
    Instruction, Pure, CONVERGENT | UNIFORM {
        SWqm "amdgcn.s.wqm", SQuadmask "amdgcn.s.quadmask", SBitreplicate "amdgcn.s.bitreplicate",
    }
    Instruction, Memory, NONE {
        SGetpc "amdgcn.s.getpc", SGetreg "amdgcn.s.getreg", SSetreg "amdgcn.s.setreg", SSetprio "amdgcn.s.setprio",
        SSleep "amdgcn.s.sleep", SNop "amdgcn.s.nop", SSethalt "amdgcn.s.sethalt",
        SIncperflevel "amdgcn.s.incperflevel", SDecperflevel "amdgcn.s.decperflevel",
        STtracedataImm "amdgcn.s.ttracedata.imm", SSleepVar "amdgcn.s.sleep.var", STtracedata "amdgcn.s.ttracedata",
        SSendmsg "amdgcn.s.sendmsg", SSendmsghalt "amdgcn.s.sendmsghalt", SSendmsgRtn "amdgcn.s.sendmsg.rtn",
        SWaitcnt "amdgcn.s.waitcnt", SWaitLoadcnt "amdgcn.s.wait.loadcnt", SWaitStorecnt "amdgcn.s.wait.storecnt",
        SWaitDscnt "amdgcn.s.wait.dscnt", SWaitKmcnt "amdgcn.s.wait.kmcnt", SWaitExpcnt "amdgcn.s.wait.expcnt",
        SWaitSamplecnt "amdgcn.s.wait.samplecnt", SWaitBvhcnt "amdgcn.s.wait.bvhcnt", SDcacheInv "amdgcn.s.dcache.inv",
        SDcacheWb "amdgcn.s.dcache.wb", SDcacheInvVol "amdgcn.s.dcache.inv.vol", SDcacheWbVol "amdgcn.s.dcache.wb.vol",
        BufferWbinvl1 "amdgcn.buffer.wbinvl1", BufferWbinvl1Vol "amdgcn.buffer.wbinvl1.vol",
        SPrefetchData "amdgcn.s.prefetch.data", SBufferPrefetchData "amdgcn.s.buffer.prefetch.data",
        SWaitAsynccnt "amdgcn.s.wait.asynccnt", SWaitTensorcnt "amdgcn.s.wait.tensorcnt",
        GlobalPrefetch "amdgcn.global.prefetch", FlatPrefetch "amdgcn.flat.prefetch",
    }

    // Of older LLVMs, or simpler as something else.
    Upgraded, Memory, NONE {
        AtomicInc "amdgcn.atomic.inc", AtomicDec "amdgcn.atomic.dec", AtomicCondSubU32 "amdgcn.atomic.cond.sub.u32",
        GlobalAtomicCsub "amdgcn.global.atomic.csub", DsFadd "amdgcn.ds.fadd", DsFmin "amdgcn.ds.fmin",
        DsFmax "amdgcn.ds.fmax", GlobalAtomicFadd "amdgcn.global.atomic.fadd",
        GlobalAtomicFmin "amdgcn.global.atomic.fmin", GlobalAtomicFmax "amdgcn.global.atomic.fmax",
        GlobalAtomicFminNum "amdgcn.global.atomic.fmin.num", GlobalAtomicFmaxNum "amdgcn.global.atomic.fmax.num",
        FlatAtomicFadd "amdgcn.flat.atomic.fadd", FlatAtomicFmin "amdgcn.flat.atomic.fmin",
        FlatAtomicFmax "amdgcn.flat.atomic.fmax", FlatAtomicFminNum "amdgcn.flat.atomic.fmin.num",
        FlatAtomicFmaxNum "amdgcn.flat.atomic.fmax.num", HardwareLdexp "amdgcn.ldexp", Dead "amdgcn.dead",
        ConvertFromFp16 "convert.from.fp16", ConvertToFp16 "convert.to.fp16", Stepvector "stepvector",
        ExperimentalStepvector "experimental.stepvector", VectorInsert "vector.insert", VectorExtract "vector.extract",
        AllowRuntimeCheck "allow.runtime.check", AllowUbsanCheck "allow.ubsan.check",
        ExperimentalWidenableCondition "experimental.widenable.condition",
        ExperimentalConstrainedFamily "experimental.constrained.*",
    }
}
