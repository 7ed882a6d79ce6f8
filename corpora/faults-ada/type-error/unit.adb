function Unit return Integer is
begin
   return "three";
end Unit;
