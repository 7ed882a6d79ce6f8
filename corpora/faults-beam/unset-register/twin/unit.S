{module, unit}.
{exports, [{next,1}]}.
{attributes, []}.
{labels, 3}.

{function, next, 1, 2}.
  {label,1}.
    {func_info,{atom,unit},{atom,next},1}.
  {label,2}.
    {gc_bif,'+',{f,0},1,[{x,0},{integer,1}],{x,0}}.
    return.
