function Unit return Integer is
begin
   return 3;
end Unit;
